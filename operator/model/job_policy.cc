#include "operator/model/job_policy.h"

#include <nlohmann/json.hpp>

namespace datax::k8s {

JobPolicy ParseJobPolicy(const Json& spec) {
  const auto seconds = [&](std::string_view key) -> std::optional<std::chrono::seconds> {
    if (!spec.contains(key)) return std::nullopt;
    return std::chrono::seconds(spec[key].get<int32_t>());
  };
  const JobPolicy defaults;
  return {.suspend = spec.value("suspend", defaults.suspend),
          .backoff_limit = spec.value("backoffLimit", defaults.backoff_limit),
          .active_deadline = seconds("activeDeadlineSeconds"),
          .ttl_after_finished = seconds("ttlSecondsAfterFinished"),
          .startup_deadline = seconds("startupDeadlineSeconds").value_or(defaults.startup_deadline),
          .stall_time = seconds("stallSeconds").value_or(defaults.stall_time),
          .resume = spec.value("resume", defaults.resume)};
}

}  // namespace datax::k8s
