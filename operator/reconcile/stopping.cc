#include "operator/reconcile/stopping.h"

#include "operator/reconcile/launch.h"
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

bool IsCurrentCoordinator(const Pass& pass, const Pod& pod) { return pod.ref.name == pass.status.coordinator.name; }

// Only of a pod that is provably older than its record, so that an old copy of the status condemns no new pod.
bool IsSuperseded(const JobStatus& status, const Pod& pod) {
  if (pod.group && pod.stage != status.stage) return pod.stage < status.stage;
  if (pod.group && (*pod.group < 0 || *pod.group >= std::ssize(status.groups))) return false;
  const PodRecord& record = pod.group ? status.groups[static_cast<size_t>(*pod.group)].pod : status.coordinator;
  const bool is_twin = pod.ref.name == record.name && !record.uid.empty() && pod.ref.uid != record.uid;
  return pod.attempt < record.attempt || is_twin;
}

// Returns whether all have ended.
bool StopRunners(Pass& pass) {
  bool all_ended = true;
  for (const Pod& pod : pass.pods) {
    if (pod.ended() || IsCurrentCoordinator(pass, pod)) continue;
    Halt(pass, pod);
    all_ended = false;
  }
  return all_ended;
}

// Returns whether it has ended.
bool StopCoordinator(Pass& pass) {
  PodRecord& record = pass.status.coordinator;
  // The first coordinator has nothing to clean up if it has not started.
  const bool awaited = record.attempt > 0 && record.state == PodState::kPending &&
                       !pass.Reached(pass.status.failure->time + kCleanerWait);
  if (awaited) {
    LaunchCoordinator(pass);
    return false;
  }
  if (record.uid.empty()) record.state = PodState::kStopped;
  const Pod* coordinator = pass.Find(record);
  if (coordinator == nullptr || coordinator->ended()) return true;
  const StepAnswer* answer = AnswerTo(pass, StepKind::kFail);
  if (record.state != PodState::kRunning || (answer != nullptr && answer->kind == StepAnswer::Kind::kRefused)) {
    Halt(pass, *coordinator);
  } else {
    AwaitStep(pass, StepKind::kFail);
  }
  return false;
}

}  // namespace

void StopSuperseded(Pass& pass) {
  for (const Pod& pod : pass.pods) {
    if (pod.phase != PodPhase::kEnded && IsSuperseded(pass.status, pod)) Halt(pass, pod);
  }
}

void StopJob(Pass& pass) {
  if ((StopRunners(pass) && StopCoordinator(pass)) || pass.Reached(pass.status.failure->time + kStopTimeout))
    pass.End(Phase::kFailed);
}

void StopLeftovers(Pass& pass) {
  const Time deadline = pass.status.completion_time.value_or(Time()) + kLeftoverGrace;
  for (const Pod& pod : pass.pods) {
    if (pod.phase != PodPhase::kEnded && pass.Reached(deadline)) Halt(pass, pod);
  }
}

}  // namespace datax::k8s
