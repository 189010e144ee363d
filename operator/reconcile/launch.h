#pragma once

#include "operator/reconcile/pass.h"

// A pod is launched in three steps: it is created behind a gate, its uid is stored in the job's status, and the gate
// is removed. So a pod that is not recorded has never run and may be created again, while a record that has a uid
// gets no second pod. Neither a crash between the steps nor a stale cache can make a program run twice.
namespace datax::k8s {

// How long a new coordinator waits for the old one, which may hold locks. One on a lost node never reports its end.
inline constexpr std::chrono::seconds kHandoverWait{45};

void LaunchCoordinator(Pass& pass);

// Takes the next step for each pod that the status calls for.
void LaunchPods(Pass& pass);

}  // namespace datax::k8s
