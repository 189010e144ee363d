#include "core/cluster/runner_metrics.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/base/strings.h"

namespace datax {
namespace {

// Low enough that a sum over all groups cannot overflow.
constexpr double kLargestCounter = 0x1p52;

std::optional<double> FindSample(std::string_view text, std::string_view series) {
  const std::string line_start = fmt::format("\n{} ", series);
  const size_t found = text.find(line_start);
  if (found == std::string_view::npos) return std::nullopt;
  text.remove_prefix(found + line_start.size());
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

}  // namespace

std::string RunnerIdentity(std::string_view run_id, int stage, int group) {
  return fmt::format("{}-{}-{}", run_id, stage, group);
}

CounterMetric MetricFor(const CounterField& field) {
  constexpr std::string_view kBytes = "bytes_";
  if (field.name.ends_with("_micros")) {
    return {fmt::format("datax_{}_total", ReplaceAll(field.name, "_micros", "_seconds")), 1e6};
  }
  if (field.name.starts_with(kBytes)) return {fmt::format("datax_{}_bytes_total", field.name.substr(kBytes.size()))};
  return {fmt::format("datax_{}_total", field.name)};
}

std::optional<Counters> ParseRunnerMetrics(std::string_view text, std::string_view identity) {
  if (!FindSample(text, fmt::format("{}{{{}=\"{}\"}}", kRunnerInfoMetric, kRunnerLabel, identity))) return std::nullopt;
  Counters counters;
  for (const CounterField& field : kCounterFields) {
    const CounterMetric metric = MetricFor(field);
    const double value = FindSample(text, metric.name).value_or(0) * metric.scale;
    if (value >= 0 && value <= kLargestCounter) counters.*field.member = std::llround(value);
  }
  return counters;
}

}  // namespace datax
