#pragma once

#include <span>
#include <string>
#include <string_view>

#include "operator/reconcile/reconcile.h"

namespace datax::k8s {

// The coordinator's place in the status, or a task group's.
struct Seat {
  PodRecord& record;
  // Null for the coordinator.
  GroupStatus* group = nullptr;

  // "task group 3: ", or nothing.
  std::string Prefix() const;
};

// The inputs of one call of Reconcile, and the Decision as it takes shape.
struct Pass {
  const ObjectRef& job;
  const JobPolicy& policy;
  std::span<const Pod> pods;
  const Observations& seen;
  Time now;
  JobStatus status;
  std::vector<Action> actions;
  std::optional<Time> wake_at;

  // The pod that the record stands for, and never a later one of the same name.
  const Pod* Find(const PodRecord& record) const;
  // The pod that held the seat before its current one, if that still exists.
  const Pod* Predecessor(const Seat& seat) const;
  // The coordinator comes first.
  std::vector<Seat> Seats();
  bool failing() const { return status.failure.has_value(); }

  void WakeAt(Time time);
  // Whether `time` has come. If not, there will be another pass then.
  bool Reached(Time time);
  void Tell(RecordEvent event);
  // Gives the seat to a pod that does not exist yet. The old one is then stopped by StopSuperseded.
  void Vacate(const Seat& seat) const;
  // The first failure is the cause, and any later one is ignored.
  void Fail(std::string_view reason, std::string_view message);
  void End(Phase phase);
};

// Keeps the status bounded, whatever a pod or a server has said.
std::string Shorten(std::string_view text, size_t max_bytes);

}  // namespace datax::k8s
