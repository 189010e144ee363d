#pragma once

#include <optional>
#include <span>
#include <vector>

#include "operator/model/datax_job.h"
#include "operator/model/pod.h"
#include "operator/reconcile/actions.h"
#include "operator/reconcile/observations.h"

namespace datax::k8s {

struct Decision {
  JobStatus status;
  // To be taken only once `status` is stored.
  std::vector<Action> actions;
  // When to look again, even if nothing changes.
  std::optional<Time> wake_at;
};

// A pure function. `pods` are those that `job` owns. One that the status records and `pods` lacks counts as gone for
// good, so the caller must have asked the API server and not only a cache.
Decision Reconcile(const DataXJob& job, std::span<const Pod> pods, const Observations& seen, Time now);

}  // namespace datax::k8s
