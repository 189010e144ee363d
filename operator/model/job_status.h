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
enum class Phase { kPending, kPreparing, kRunning, kClosing, kFinishing, kComplete, kStopping, kFailed, kSuspended };
inline constexpr EnumNames<Phase, 9> kPhaseNames{"Pending",  "Preparing", "Running", "Closing",  "Finishing",
                                                 "Complete", "Stopping",  "Failed",  "Suspended"};

// kStopped: ended because the job had failed elsewhere.
enum class PodState { kPending, kRunning, kSucceeded, kFailed, kStopped };

// The current pod of the coordinator or of a task group.
struct PodRecord {
  std::string name;
  // Empty until the pod has been seen. No pod may run before its uid is stored here, and an attempt has one uid.
  std::string uid;
  PodState state = PodState::kPending;
  // Why it waits, or why it failed.
  std::string message;
  // How many pods came before it, and how many of those count towards backoffLimit.
  int attempt = 0;
  int failures = 0;
  // While it is pending: without a uid, the time before which it is not created; with one, when it was first seen.
  std::optional<Time> since;

  bool ended() const { return state != PodState::kPending && state != PodState::kRunning; }
};

// What the operator keeps of the current stage's plan, apart from its groups.
struct PlanStatus {
  // The coordinator's attempt that made it. Each would split differently, so each plan has its own ConfigMaps.
  int author = 0;
  // The coordinator's attempt that last had the stage open.
  int holder = 0;
  // As in Slices.
  bool recorded = false;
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
  // What a Suspended, Stopping or Failed job would go on with.
  Phase interrupted = Phase::kPending;
  // Of what holds the job up or has failed it, in CamelCase.
  std::string reason;
  std::string message;
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  // When the job last entered or left Suspended, and when it last left Failed.
  std::optional<Time> suspension_time;
  std::optional<Time> resume_time;
  // The last JobPolicy::resume that was acted on, or that came while there was nothing to resume.
  int64_t observed_resume = 0;
  std::optional<Failure> failure;
  // How many pods were lost and replaced, and why the last one was.
  int replacements = 0;
  std::optional<Failure> last_replacement;
  PodRecord coordinator;
  std::optional<JobOutline> outline;
  int stage = 0;
  // These two are of `stage` alone, so that the size does not grow with the stages.
  std::optional<PlanStatus> plan;
  std::vector<GroupStatus> groups;
  Counters earlier_stages;
  // The whole job's, from the coordinator, once it has closed the last stage or cleaned up after a failure.
  std::optional<Counters> final_totals;
  int64_t rows_per_second = 0;

  bool finished() const { return phase == Phase::kComplete || phase == Phase::kFailed; }
  // The phase that the work has reached, whether or not it is interrupted.
  Phase reached() const { return failure || phase == Phase::kSuspended ? interrupted : phase; }
  // Whether a new pod may take up a lost one's work without repeating rows or statements.
  bool CanReplay() const { return !plan || plan->recorded; }
  Counters StageTotals() const;
  Counters Totals() const;
  // Each stage counts the same, since the later ones have no plan yet.
  int PercentDone() const;
};

// Adds what is derived for people: conditions, progress, totals and speed.
Json FormatStatus(const JobStatus& status, int64_t generation);
JobStatus ParseStatus(const Json& json);

}  // namespace datax::k8s
