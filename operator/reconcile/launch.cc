#include "operator/reconcile/launch.h"

#include <algorithm>

#include "operator/reconcile/pod_verdict.h"

namespace datax::k8s {
namespace {

// With 1,024 groups, the status stays under 1 MB.
constexpr size_t kMaxPodMessageBytes = 256;

void Adopt(const Pass& pass, PodRecord& record) {
  const auto found =
      std::ranges::find_if(pass.pods, [&](const Pod& pod) { return pod.ref.name == record.name && !pod.deleting; });
  if (found != pass.pods.end()) record.uid = found->ref.uid;
}

// Returns the totals that the pod has reported, if it has. `role` starts the job's message if this pod fails the job.
std::optional<Counters> Track(Pass& pass, PodRecord& record, std::string_view role) {
  if (record.uid.empty() && !pass.failing()) Adopt(pass, record);
  if (record.uid.empty()) {
    if (pass.failing()) record.state = PodState::kStopped;
    return std::nullopt;
  }
  const PodVerdict verdict = JudgePod(record.name, pass.Find(record));
  if (record.ended()) return verdict.totals;

  const bool failed = verdict.state == PodState::kFailed;
  const bool stopped = failed && pass.failing() && verdict.reason != kReportedError;
  record.state = stopped ? PodState::kStopped : verdict.state;
  record.message = stopped ? "" : Shorten(verdict.message, kMaxPodMessageBytes);
  if (failed) pass.Fail(verdict.reason, std::string(role) + verdict.message);
  return verdict.totals;
}

void Launch(Pass& pass, const PodRecord& record, Action create) {
  if (record.uid.empty()) {
    pass.actions.push_back(std::move(create));
  } else if (const Pod* pod = pass.Find(record); pod != nullptr && pod->gated) {
    pass.actions.emplace_back(ReleasePod{pod->ref});
  }
}

}  // namespace

void TrackPods(Pass& pass) {
  // First, because runners fail in the wake of a coordinator that took their snapshot with it.
  Track(pass, pass.status.coordinator, "");
  for (GroupStatus& group : pass.status.groups) {
    if (const auto totals = Track(pass, group.pod, fmt::format("task group {}: ", group.id))) group.totals = *totals;
  }
}

void LaunchPods(Pass& pass) {
  Launch(pass, pass.status.coordinator, CreateCoordinator{});
  for (const GroupStatus& group : pass.status.groups) Launch(pass, group.pod, CreateRunner{pass.status.stage, group});
}

}  // namespace datax::k8s
