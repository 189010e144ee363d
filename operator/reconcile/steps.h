#pragma once

#include <string>

#include "operator/reconcile/pass.h"

namespace datax::k8s {

// What the current coordinator last answered to this step of the current stage; null if it answered another.
const StepAnswer* AnswerTo(const Pass& pass, StepKind kind);

// The step's result if the coordinator has done it. Otherwise null, and the coordinator is asked if it can be.
const std::string* AwaitStep(Pass& pass, StepKind kind);

}  // namespace datax::k8s
