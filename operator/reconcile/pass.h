#pragma once

#include <span>
#include <string>
#include <string_view>

#include "operator/reconcile/reconcile.h"

namespace datax::k8s {

// The inputs of one call of Reconcile, and the Decision as it takes shape.
struct Pass {
  const ObjectRef& job;
  std::span<const Pod> pods;
  const Observations& seen;
  Time now;
  JobStatus status;
  std::vector<Action> actions;
  std::optional<Time> wake_at;

  // The pod that the record stands for, and never a later one of the same name.
  const Pod* Find(const PodRecord& record) const;
  bool failing() const { return status.failure.has_value(); }

  void WakeAt(Time time);
  // The first failure is the cause, and any later one is ignored.
  void Fail(std::string_view reason, std::string_view message);
  void End(Phase phase);
};

// Keeps the status bounded, whatever a pod or a server has said.
std::string Shorten(std::string_view text, size_t max_bytes);

}  // namespace datax::k8s
