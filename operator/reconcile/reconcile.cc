#include "operator/reconcile/reconcile.h"

#include "operator/model/names.h"
#include "operator/reconcile/interruptions.h"
#include "operator/reconcile/launch.h"
#include "operator/reconcile/lifecycle.h"
#include "operator/reconcile/pass.h"
#include "operator/reconcile/stopping.h"
#include "operator/reconcile/summary.h"
#include "operator/reconcile/tracking.h"

namespace datax::k8s {
namespace {

void ReconcileUnfinished(Pass& pass) {
  if (!pass.status.start_time) {
    pass.status.start_time = pass.now;
    pass.status.coordinator.name = CoordinatorPodName(pass.job);
  }
  if (const auto& refusal = pass.seen.refusal; refusal && refusal->permanent) {
    pass.Fail("InvalidSpec", refusal->message);
  }
  TrackPods(pass);
  FollowSuspend(pass);
  EnforceDeadline(pass);
  AdvanceJob(pass);
  if (pass.failing()) {
    StopJob(pass);
  } else if (!pass.status.finished()) {
    StopSuperseded(pass);
    if (pass.status.phase != Phase::kSuspended) LaunchPods(pass);
  }
  Summarize(pass);
}

}  // namespace

Decision Reconcile(const DataXJob& job, std::span<const Pod> pods, const Observations& seen, Time now) {
  // The garbage collector is removing its pods, and they are not to be mourned or replaced.
  if (job.deleting) return {job.status};

  Pass pass{job.ref, job.policy, pods, seen, now, job.status};
  ResumeIfAsked(pass);
  if (!pass.status.finished()) ReconcileUnfinished(pass);
  if (pass.status.finished()) {
    StopLeftovers(pass);
    Expire(pass);
  }
  return {std::move(pass.status), std::move(pass.actions), pass.wake_at};
}

}  // namespace datax::k8s
