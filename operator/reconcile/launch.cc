#include "operator/reconcile/launch.h"

namespace datax::k8s {
namespace {

void Launch(Pass& pass, const PodRecord& record, Action create) {
  if (record.uid.empty()) {
    // A job that has failed does not wait out a back-off before it cleans up.
    if (pass.failing() || pass.Reached(record.since.value_or(pass.now))) pass.actions.push_back(std::move(create));
  } else if (const Pod* pod = pass.Find(record); pod != nullptr && pod->gated) {
    pass.actions.emplace_back(ReleasePod{pod->ref});
  }
}

}  // namespace

void LaunchCoordinator(Pass& pass) {
  PodRecord& record = pass.status.coordinator;
  const Pod* old = record.uid.empty() ? pass.Predecessor({record}) : nullptr;
  if (old != nullptr && old->running && !pass.Reached(record.since.value_or(Time()) + kHandoverWait)) return;
  Launch(pass, record, CreateCoordinator{});
}

void LaunchPods(Pass& pass) {
  LaunchCoordinator(pass);
  const JobStatus& status = pass.status;
  // A runner needs the target as a coordinator prepares it. It need not wait for its predecessor, which is fenced.
  if (!status.plan || status.plan->holder != status.coordinator.attempt) return;
  for (const GroupStatus& group : status.groups) Launch(pass, group.pod, CreateRunner{group});
}

}  // namespace datax::k8s
