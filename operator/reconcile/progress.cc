#include "operator/reconcile/progress.h"

#include <algorithm>
#include <cmath>

#include "core/base/strings.h"
#include "core/cluster/runner_metrics.h"
#include "operator/model/names.h"

namespace datax::k8s {
namespace {

constexpr size_t kMaxNoteBytes = 1024;

int64_t PerSecond(int64_t count, Time from, Time to) {
  const double seconds = std::chrono::duration<double>(to - from).count();
  return seconds > 0 ? std::llround(static_cast<double>(count) / seconds) : 0;
}

int64_t CurrentSpeed(const Observations& seen) {
  int64_t rows = 0;
  for (const auto& [uid, counters] : seen.latest_scrape.counters) {
    const auto before = seen.previous_scrape.counters.find(uid);
    if (before != seen.previous_scrape.counters.end())
      rows += counters.records_written - before->second.records_written;
  }
  return PerSecond(rows, seen.previous_scrape.time, seen.latest_scrape.time);
}

std::string WhyWaiting(const PodRecord& pod) {
  if (pod.state != PodState::kPending || pod.message.empty()) return "";
  return fmt::format("pod {} is pending: {}", pod.name, pod.message);
}

// What holds the job up, if anything does.
std::string Obstacle(const Pass& pass) {
  if (pass.seen.refusal) return pass.seen.refusal->message;
  if (std::string why = WhyWaiting(pass.status.coordinator); !why.empty()) return why;
  for (const GroupStatus& group : pass.status.groups) {
    if (std::string why = WhyWaiting(group.pod); !why.empty()) return why;
  }
  const auto& answer = pass.seen.answer;
  if (answer && answer->kind == StepAnswer::Kind::kUnreachable) return "cannot reach the coordinator: " + *answer->text;
  return "";
}

}  // namespace

void FollowRunners(Pass& pass) {
  const Scrape& latest = pass.seen.latest_scrape;
  ScrapeRunners next;
  for (GroupStatus& group : pass.status.groups) {
    if (group.pod.state != PodState::kRunning) continue;
    if (const auto found = latest.counters.find(group.pod.uid); found != latest.counters.end()) {
      group.totals = found->second;
    }
    if (const std::string& ip = pass.Find(group.pod)->ip; !ip.empty()) {
      next.targets.push_back({group.pod.uid, ip, RunnerIdentity(RunId(pass.job), pass.status.stage, group.id)});
    }
  }
  if (next.targets.empty()) return;
  if (pass.now < latest.time + kScrapeInterval) {
    pass.WakeAt(latest.time + kScrapeInterval);
  } else {
    pass.actions.emplace_back(std::move(next));
  }
}

void Summarize(Pass& pass) {
  JobStatus& status = pass.status;
  if (status.phase == Phase::kComplete) {
    const int64_t rows = status.Totals().records_written;
    status.rows_per_second = PerSecond(rows, *status.start_time, *status.completion_time);
    status.message = fmt::format("wrote {} rows", FormatCount(rows));
    return;
  }
  status.rows_per_second = status.phase == Phase::kRunning ? CurrentSpeed(pass.seen) : 0;
  status.message = status.failure ? status.failure->message : Shorten(Obstacle(pass), kMaxNoteBytes);
}

}  // namespace datax::k8s
