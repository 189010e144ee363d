#include "operator/reconcile/steps.h"

namespace datax::k8s {
namespace {

// Short, because a pod counts as running a moment before it listens.
constexpr Duration kReconnectDelay{250};

}  // namespace

const StepAnswer* AnswerTo(const Pass& pass, const Step& step) {
  const auto& answer = pass.seen.answer;
  return answer && answer->step.IsSameStep(step) ? &*answer : nullptr;
}

const std::string* AwaitStep(Pass& pass, const Step& step) {
  if (const StepAnswer* answer = AnswerTo(pass, step)) {
    if (answer->kind == StepAnswer::Kind::kDone) return answer->text.get();
    if (answer->kind == StepAnswer::Kind::kRefused) {
      pass.Fail("CoordinatorRefused", "the coordinator refused the operator: " + *answer->text);
      return nullptr;
    }
    if (answer->kind == StepAnswer::Kind::kUnreachable && pass.now < answer->time + kReconnectDelay) {
      pass.WakeAt(answer->time + kReconnectDelay);
      return nullptr;
    }
  }
  const Pod* coordinator = pass.Find(pass.status.coordinator);
  if (coordinator != nullptr && coordinator->running && !coordinator->ip.empty()) {
    pass.actions.emplace_back(AskCoordinator{coordinator->ip, step});
  }
  return nullptr;
}

}  // namespace datax::k8s
