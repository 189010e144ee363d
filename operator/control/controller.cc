#include "operator/control/controller.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/base/log.h"
#include "operator/base/crypto.h"
#include "operator/control/executor.h"
#include "operator/model/names.h"
#include "operator/reconcile/reconcile.h"

namespace datax::k8s {
namespace {

std::string Describe(const DataXJob& job) { return job.ref.name_space + "/" + job.ref.name; }

void LogChange(const DataXJob& job, const JobStatus& status) {
  if (status.phase == job.status.phase && job.status.start_time) return;
  LogInfo("{}: {}{}{}", Describe(job), kPhaseNames[status.phase], status.message.empty() ? "" : ": ", status.message);
}

}  // namespace

Controller::Controller(const KubeClient& client, ControllerOptions options)
    : client_(client),
      options_(std::move(options)),
      jobs_(ParseDataXJob, [this](const std::string& job_uid) { queue_->Add(job_uid); }),
      pods_(ParsePod, [this](const std::string& job_uid) { queue_->Add(job_uid); }) {}

void Controller::Run(const std::stop_token& stop) {
  std::vector<std::jthread> threads;
  threads.emplace_back([&] { Mirror(client_, kDataXJobs, "", jobs_, stop); });
  threads.emplace_back([&] { Mirror(client_, kPods, std::string(kJobLabel), pods_, stop); });
  while (!Ready()) {
    if (!SleepFor(std::chrono::milliseconds(20), stop)) return;
  }
  LogInfo("watching DataXJobs in all namespaces");
  for (int worker = 0; worker < options_.workers; ++worker) threads.emplace_back([&] { Work(stop); });
}

std::string Controller::RenderMetrics() const {
  std::map<Phase, int> phases;
  jobs_.ForEach([&](const DataXJob& job) { ++phases[job.status.phase]; });
  return metrics_.Render(phases, queue_->Depth());
}

void Controller::Work(const std::stop_token& stop) {
  while (const std::optional<std::string> job_uid = queue_->Take(stop)) {
    Process(*job_uid);
    queue_->Done(*job_uid);
  }
}

void Controller::Process(const std::string& job_uid) {
  const auto found = jobs_.Group(job_uid);
  if (found.empty()) return Forget(job_uid);
  const DataXJob& job = *found.front();
  Memory& memory = Recall(job_uid);
  if (job.resource_version == memory.replaced_version) return;

  const Clock::time_point started = Clock::now();
  bool failed = false;
  try {
    const bool remember = RunPass(job, memory);
    memory.retry.Reset();
    if (!remember) Forget(job_uid);
  } catch (const std::exception& error) {
    failed = true;
    LogWarning("{}: will try again: {}", Describe(job), error.what());
    queue_->Add(job_uid, memory.retry.Next());
  }
  metrics_.CountPass(Clock::now() - started, failed);
}

bool Controller::RunPass(const DataXJob& job, Memory& memory) {
  Decision decision = Reconcile(job, PodsOf(job), memory.observer->Snapshot(), Time::clock::now());
  if (FormatStatus(decision.status, job.generation) != FormatStatus(job.status, job.generation)) {
    const std::string version = client_.UpdateStatus(kDataXJobs, StatusUpdate(job, decision.status));
    if (version != job.resource_version) memory.replaced_version = job.resource_version;
    LogChange(job, decision.status);
  }
  Execute(std::move(decision.actions), job, client_, options_.pod_defaults, *memory.observer);
  if (decision.wake_at) queue_->Add(job.ref.uid, *decision.wake_at - Time::clock::now());
  return !job.status.finished();
}

std::vector<Pod> Controller::PodsOf(const DataXJob& job) const {
  std::vector<Pod> pods;
  // An owner reference can name a uid in any namespace, but counts only in the owner's.
  for (const auto& pod : pods_.Group(job.ref.uid)) {
    if (pod->ref.name_space == job.ref.name_space) pods.push_back(*pod);
  }
  // Absence from the cache is not enough to fail a job.
  const auto confirm_absence = [&](const PodRecord& record) {
    const auto is_recorded = [&](const Pod& pod) { return pod.ref.uid == record.uid; };
    if (record.uid.empty() || record.ended() || std::ranges::any_of(pods, is_recorded)) return;
    try {
      Pod pod = ParsePod(client_.Get(kPods, {job.ref.name_space, record.name}));
      if (is_recorded(pod)) pods.push_back(std::move(pod));
    } catch (const ApiError& error) {
      if (!error.IsNotFound()) throw;
    }
  };
  confirm_absence(job.status.coordinator);
  for (const GroupStatus& group : job.status.groups) confirm_absence(group.pod);
  return pods;
}

Controller::Memory& Controller::Recall(const std::string& job_uid) {
  const std::lock_guard lock(memories_mutex_);
  Memory& memory = memories_[job_uid];
  if (!memory.observer) {
    memory.observer = std::make_shared<JobObserver>(HmacSha256(options_.token_key, job_uid),
                                                    [queue = queue_, job_uid] { queue->Add(job_uid); });
  }
  return memory;
}

void Controller::Forget(const std::string& job_uid) {
  const std::lock_guard lock(memories_mutex_);
  memories_.erase(job_uid);
}

}  // namespace datax::k8s
