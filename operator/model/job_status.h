#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/cluster/enum_names.h"
#include "core/cluster/step.h"
#include "core/plan/counters.h"
#include "operator/base/time.h"

namespace datax::k8s {

// Preparing, Running and Closing come once for each stage. Any failure leads through Stopping to Failed.
enum class Phase { kPending, kPreparing, kRunning, kClosing, kFinishing, kComplete, kStopping, kFailed };
inline constexpr EnumNames<Phase, 8> kPhaseNames{"Pending",   "Preparing", "Running",  "Closing",
                                                 "Finishing", "Complete",  "Stopping", "Failed"};

// kStopped: ended because the job had failed elsewhere.
enum class PodState { kPending, kRunning, kSucceeded, kFailed, kStopped };

struct PodRecord {
  std::string name;
  // Empty until the pod has been seen. No pod may run before its uid is stored here, and the uid never changes.
  std::string uid;
  PodState state = PodState::kPending;
  // Why it waits, or why it failed.
  std::string message;

  bool ended() const { return state != PodState::kPending && state != PodState::kRunning; }
};

struct GroupStatus {
  int id = 0;
  int channels = 0;
  int tasks = 0;
  int64_t weight = 0;
  // How many ConfigMaps hold its plan.
  int plan_parts = 0;
  PodRecord pod;
  Counters totals;
};

struct Failure {
  // One word in CamelCase.
  std::string reason;
  std::string message;
  Time time;
};

// Everything that an operator needs to carry a job on.
struct JobStatus {
  Phase phase = Phase::kPending;
  std::string message;
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  std::optional<Failure> failure;
  PodRecord coordinator;
  std::optional<JobOutline> outline;
  int stage = 0;
  // Of `stage` alone, so that the size does not grow with the stages.
  std::vector<GroupStatus> groups;
  Counters earlier_stages;
  int64_t rows_per_second = 0;

  bool finished() const { return phase == Phase::kComplete || phase == Phase::kFailed; }
  Counters StageTotals() const;
  Counters Totals() const;
  // Each stage counts the same, since the later ones have no plan yet.
  int PercentDone() const;
};

// Adds what is derived for people: conditions, progress, totals and speed.
Json FormatStatus(const JobStatus& status, int64_t generation);
JobStatus ParseStatus(const Json& json);

}  // namespace datax::k8s
