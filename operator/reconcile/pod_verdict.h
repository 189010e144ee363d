#pragma once

#include <optional>
#include <string>

#include "operator/model/job_status.h"
#include "operator/model/pod.h"

namespace datax::k8s {

// The reason when our program has itself reported an error. Any other failure has come to the pod from outside.
inline constexpr std::string_view kReportedError = "JobError";

// What a pod's failure means for its job.
enum class Blame {
  kFatal,      // another pod would fail the same way
  kCounted,    // another pod may succeed, and backoffLimit is spent on it
  kDisrupted,  // the cluster took the pod away
};

struct PodVerdict {
  PodState state = PodState::kPending;
  // Set for kFailed.
  std::string reason;
  std::string message;
  Blame blame = Blame::kCounted;
  // From the pod's report.
  std::optional<Counters> totals;
};

// What has become of the pod that was recorded as `name`. `pod` is null if it is gone.
PodVerdict JudgePod(const std::string& name, const Pod* pod);

}  // namespace datax::k8s
