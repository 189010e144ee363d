#pragma once

#include <string>

#include "operator/reconcile/pass.h"

namespace datax::k8s {

// What the coordinator last answered to `step`; null if the last answer is to another step.
const StepAnswer* AnswerTo(const Pass& pass, const Step& step);

// The result of `step` if the coordinator has done it. Otherwise null, and the coordinator is asked if it can be.
const std::string* AwaitStep(Pass& pass, const Step& step);

}  // namespace datax::k8s
