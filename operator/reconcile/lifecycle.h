#pragma once

#include "operator/reconcile/pass.h"

namespace datax::k8s {

// Moves a job that has not failed through as many phases as what has been seen allows.
void AdvanceJob(Pass& pass);

}  // namespace datax::k8s
