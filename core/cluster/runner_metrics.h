#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/plan/counters.h"

namespace datax {

// Its labels say whose metrics these are, since a pod's address passes to another pod when it ends.
inline constexpr std::string_view kRunnerInfoMetric = "datax_runner_info";
inline constexpr std::string_view kRunnerLabel = "runner";

// The value of kRunnerLabel.
std::string RunnerIdentity(std::string_view run_id, int stage, int group);

// A field of Counters under Prometheus' naming rules.
struct CounterMetric {
  std::string name;
  // The field's value for each 1 of the metric.
  double scale = 1;
};

CounterMetric MetricFor(const CounterField& field);

// Reads Prometheus' text format. Absent unless the text comes from the runner with this `identity`.
std::optional<Counters> ParseRunnerMetrics(std::string_view text, std::string_view identity);

}  // namespace datax
