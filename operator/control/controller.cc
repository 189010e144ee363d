#include "operator/control/controller.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "operator/base/crypto.h"
#include "operator/control/executor.h"
#include "operator/model/names.h"
#include "operator/model/queued_status.h"
#include "operator/reconcile/reconcile.h"

namespace datax::k8s {
namespace {

constexpr std::chrono::seconds kLongestCacheWait{2};

std::string Describe(const DataXJob& job) { return job.ref.name_space + "/" + job.ref.name; }

void LogChange(const DataXJob& job, const JobStatus& status) {
  if (status.phase == job.status.phase && job.status.start_time) return;
  LogInfo("{}: {}{}{}", Describe(job), kPhaseNames[status.phase], status.message.empty() ? "" : ": ", status.message);
}

bool LaunchesPod(const Action& action) {
  return std::holds_alternative<CreateCoordinator>(action) || std::holds_alternative<CreateRunner>(action) ||
         std::holds_alternative<ReleasePod>(action);
}

// A runner must read its tasks as the coordinator's plugins wrote them, even if the operator was upgraded since.
PodDefaults DefaultsFor(const JobStatus& status, const std::vector<Pod>& pods, PodDefaults defaults) {
  for (const Pod& pod : pods) {
    if (pod.ref.uid == status.coordinator.uid) defaults.image = pod.image;
  }
  return defaults;
}

}  // namespace

Controller::Controller(KubeConfig config, ControllerOptions options, std::stop_token stop)
    : options_(std::move(options)),
      stop_(std::move(stop)),
      client_(std::move(config),
              {.stop = stop_, .on_outcome = std::bind_front(&OperatorMetrics::CountRequest, &metrics_)}),
      queue_(std::make_shared<WorkQueue>(std::bind_front(&OperatorMetrics::CountQueueWait, &metrics_))),
      jobs_(ParseDataXJob, [this](const std::string& job_uid) { OnJobChanged(job_uid); }),
      pods_(ParsePod, [this](const std::string& job_uid) { queue_->Add(job_uid); }) {
  if (options_.max_running_jobs > 0) {
    admission_.emplace(options_.max_running_jobs, [this](const std::string& job_uid) { queue_->Add(job_uid); });
  }
  std::set<std::string> namespaces(options_.namespaces.begin(), options_.namespaces.end());
  if (namespaces.empty()) namespaces.emplace();
  for (const std::string& name_space : namespaces) {
    feeds_.emplace_back(Selection{kDataXJobs, name_space}, &jobs_.AddFeed());
    feeds_.emplace_back(Selection{kPods, name_space, std::string(kJobLabel)}, &pods_.AddFeed());
  }
}

void Controller::Run() {
  std::vector<std::jthread> threads;
  threads.reserve(feeds_.size() + static_cast<size_t>(options_.workers));
  for (const auto& feed : feeds_) threads.emplace_back([&] { Mirror(client_, feed.first, *feed.second, stop_); });
  while (!Ready()) {
    if (!SleepFor(std::chrono::milliseconds(20), stop_)) return;
  }
  LogInfo("watching DataXJobs in {}", options_.namespaces.empty() ? "all namespaces" : Join(options_.namespaces, ", "));
  if (admission_) admission_->Open();
  for (int worker = 0; worker < options_.workers; ++worker) threads.emplace_back([&] { Work(); });
}

std::string Controller::RenderMetrics() const { return metrics_.Render(jobs_.All(), queue_->Depth(), Ready()); }

void Controller::OnJobChanged(const std::string& job_uid) {
  if (admission_) {
    if (const auto found = jobs_.Group(job_uid); found.empty()) {
      admission_->Remove(job_uid);
    } else {
      admission_->Put(*found.front());
    }
  }
  queue_->Add(job_uid);
}

void Controller::Work() {
  while (const std::optional<std::string> job_uid = queue_->Take(stop_)) {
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
  if (started < memory.outdated_until && pods_.Group(job_uid) == memory.outdated_pods) {
    return queue_->Add(job_uid, memory.outdated_until - started);
  }
  bool failed = false;
  try {
    const bool remember = RunPass(job, memory);
    memory.retry.Reset();
    if (!remember) Forget(job_uid);
  } catch (const std::exception& error) {
    // A conflict only means that the cache was behind.
    const auto* refusal = dynamic_cast<const ApiError*>(&error);
    failed = refusal == nullptr || !refusal->IsConflict();
    Log(failed ? LogLevel::kWarning : LogLevel::kDebug,
        fmt::format("{}: will try again: {}", Describe(job), error.what()));
    queue_->Add(job_uid, memory.retry.Next());
  }
  metrics_.CountPass(Clock::now() - started, failed);
}

bool Controller::RunPass(const DataXJob& job, Memory& memory) {
  auto cached_pods = pods_.Group(job.ref.uid);
  const std::vector<Pod> pods = PodsOf(job);
  Decision decision = Reconcile(job, pods, memory.observer->Snapshot(), Time::clock::now());
  if (admission_ && HoldsSlot(decision.status) && !HoldsSlot(job.status) && !admission_->MayStart(job.ref.uid)) {
    if (job.queue_ticket) return false;
    Json update = StatusUpdate(job, job.status);
    update["status"] = MarkQueued(update["status"], job.generation, QueueTicket(job));
    StoreStatus(job, update, memory);
    LogInfo("{}: {}", Describe(job), kQueuedPhase);
    return true;
  }
  if (job.queue_ticket ||
      FormatStatus(decision.status, job.generation) != FormatStatus(job.status, job.observed_generation)) {
    StoreStatus(job, StatusUpdate(job, decision.status), memory);
    metrics_.CountChange(job, decision.status, Time::clock::now());
    LogChange(job, decision.status);
  }
  const bool launches = std::ranges::any_of(decision.actions, LaunchesPod);
  Execute(decision, job, client_, DefaultsFor(decision.status, pods, options_.pod_defaults), *memory.observer);
  if (launches) {
    memory.outdated_pods = std::move(cached_pods);
    memory.outdated_until = Clock::now() + kLongestCacheWait;
  }
  if (decision.wake_at) queue_->Add(job.ref.uid, *decision.wake_at - Time::clock::now());
  return !job.status.finished();
}

void Controller::StoreStatus(const DataXJob& job, const Json& update, Memory& memory) {
  if (client_.UpdateStatus(kDataXJobs, update) != job.resource_version) memory.replaced_version = job.resource_version;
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
