#pragma once

#include <optional>
#include <string>

#include "operator/model/job_status.h"
#include "operator/model/pod.h"

namespace datax::k8s {

// The reason when our program has itself reported an error. Any other failure has come to the pod from outside.
inline constexpr std::string_view kReportedError = "JobError";

struct PodVerdict {
  PodState state = PodState::kPending;
  // Set for kFailed.
  std::string reason;
  std::string message;
  // From the pod's report.
  std::optional<Counters> totals;
};

// What has become of the pod that was recorded as `name`. `pod` is null if it is gone.
PodVerdict JudgePod(const std::string& name, const Pod* pod);

}  // namespace datax::k8s
