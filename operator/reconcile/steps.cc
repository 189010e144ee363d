#include "operator/reconcile/steps.h"

namespace datax::k8s {
namespace {

// Short, because a pod counts as running a moment before it listens.
constexpr Duration kReconnectDelay{250};

// Each step says enough for a coordinator that starts with it.
Step MakeStep(const JobStatus& status, StepKind kind) {
  Step step{.kind = kind,
            .stage = status.stage,
            .channels = status.outline ? status.outline->speed.ChannelCount() : 0,
            .closed_totals = status.plan ? status.earlier_stages : status.Totals(),
            .reason = status.failure ? status.failure->message : "",
            .coordinator = status.coordinator.name};
  if (!status.plan) return step;
  step.totals = status.StageTotals();
  step.planned_tasks = 0;
  for (const GroupStatus& group : status.groups) *step.planned_tasks += group.tasks;
  return step;
}

}  // namespace

const StepAnswer* AnswerTo(const Pass& pass, StepKind kind) {
  const auto& answer = pass.seen.answer;
  return answer && answer->step.IsSameStep(MakeStep(pass.status, kind)) ? &*answer : nullptr;
}

const std::string* AwaitStep(Pass& pass, StepKind kind) {
  if (const StepAnswer* answer = AnswerTo(pass, kind)) {
    if (answer->kind == StepAnswer::Kind::kDone) return answer->text.get();
    if (answer->kind == StepAnswer::Kind::kRefused) {
      pass.Fail("CoordinatorRefused", "the coordinator refused the operator: " + *answer->text);
      return nullptr;
    }
    if (answer->kind == StepAnswer::Kind::kUnreachable && !pass.Reached(answer->time + kReconnectDelay)) return nullptr;
  }
  const Pod* coordinator = pass.Find(pass.status.coordinator);
  if (coordinator != nullptr && coordinator->running && !coordinator->ip.empty()) {
    pass.actions.emplace_back(AskCoordinator{coordinator->ip, MakeStep(pass.status, kind)});
  }
  return nullptr;
}

}  // namespace datax::k8s
