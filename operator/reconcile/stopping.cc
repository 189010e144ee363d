#include "operator/reconcile/stopping.h"

#include "operator/reconcile/steps.h"

namespace datax::k8s {
namespace {

// Lets a pod that is ending by itself be seen to succeed.
constexpr std::chrono::seconds kLeftoverGrace{10};

void Halt(Pass& pass, const Pod& pod) {
  if (pod.deleting || pod.told_to_stop) return;
  // A deadline does nothing to a pod that no kubelet has started.
  if (pod.phase == PodPhase::kRunning) {
    pass.actions.emplace_back(StopPod{pod.ref});
  } else {
    pass.actions.emplace_back(DeletePod{pod.ref});
  }
}

// Returns whether all have ended.
bool StopRunners(Pass& pass) {
  bool all_ended = true;
  for (const Pod& pod : pass.pods) {
    if (pod.ended() || pod.ref.uid == pass.status.coordinator.uid) continue;
    Halt(pass, pod);
    all_ended = false;
  }
  return all_ended;
}

// Returns whether it has ended.
bool StopCoordinator(Pass& pass) {
  const Pod* coordinator = pass.Find(pass.status.coordinator);
  if (coordinator == nullptr || coordinator->ended()) return true;
  const Step fail{.kind = StepKind::kFail, .totals = pass.status.StageTotals(), .reason = pass.status.failure->message};
  const StepAnswer* answer = AnswerTo(pass, fail);
  // A signal makes it clean up too, but cannot tell it the reason.
  if (!coordinator->running || (answer != nullptr && answer->kind == StepAnswer::Kind::kRefused)) {
    Halt(pass, *coordinator);
  } else {
    AwaitStep(pass, fail);
  }
  return false;
}

}  // namespace

void StopJob(Pass& pass) {
  const Time deadline = pass.status.failure->time + kStopTimeout;
  if (!(StopRunners(pass) && StopCoordinator(pass)) && pass.now < deadline) {
    pass.WakeAt(deadline);
    return;
  }
  pass.End(Phase::kFailed);
}

void StopLeftovers(Pass& pass) {
  const Time deadline = pass.status.completion_time.value_or(Time()) + kLeftoverGrace;
  for (const Pod& pod : pass.pods) {
    if (pod.phase == PodPhase::kEnded) continue;
    if (pass.now < deadline) {
      pass.WakeAt(deadline);
    } else {
      Halt(pass, pod);
    }
  }
}

}  // namespace datax::k8s
