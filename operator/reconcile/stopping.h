#pragma once

#include "operator/reconcile/pass.h"

namespace datax::k8s {

// How long a failed job waits for its pods: one on a lost node never reports its end.
inline constexpr std::chrono::minutes kStopTimeout{5};

// How long it waits for a new coordinator that would only clean up.
inline constexpr std::chrono::seconds kCleanerWait{60};

// Ends the pods whose place in the status has passed to later ones.
void StopSuperseded(Pass& pass);

// Takes a job from Stopping to Failed. The runners end first, so that nothing writes while the coordinator cleans up.
void StopJob(Pass& pass);

// Ends whatever a finished job has left running, such as a sidecar.
void StopLeftovers(Pass& pass);

}  // namespace datax::k8s
