#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "core/base/json.h"

namespace datax::k8s {

// The fields of a job's spec that steer the operator. All of them may change while the job runs.
struct JobPolicy {
  bool suspend = false;
  // How often the coordinator, and each task group, may be replaced after a failure of its own.
  int backoff_limit = 6;
  std::optional<std::chrono::seconds> active_deadline;
  std::optional<std::chrono::seconds> ttl_after_finished;
  std::chrono::seconds startup_deadline{900};
  std::chrono::seconds stall_time{120};
  // Raising it resumes a job that has failed.
  int64_t resume = 0;
};

JobPolicy ParseJobPolicy(const Json& spec);

}  // namespace datax::k8s
