#pragma once

#include "operator/reconcile/pass.h"

namespace datax::k8s {

inline constexpr std::chrono::seconds kFirstBackoff{10};
inline constexpr std::chrono::seconds kLongestBackoff{600};

// Brings the status' records up to date with the pods. One that has failed is replaced, or else fails the job.
void TrackPods(Pass& pass);

}  // namespace datax::k8s
