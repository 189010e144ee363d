#include "runner/pod/pod_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "core/cluster/runner_metrics.h"

namespace datax {
namespace {

void AddCounter(prometheus::Registry& registry, const std::string& name, std::string_view help, double value) {
  prometheus::BuildCounter().Name(name).Help(std::string(help)).Register(registry).Add({}).Increment(value);
}

}  // namespace

std::string RunnerMetrics::Render(const Counters& totals) {
  prometheus::Registry registry;
  prometheus::BuildGauge()
      .Name(std::string(kRunnerInfoMetric))
      .Help("Names the run, the stage and the task group of this runner.")
      .Register(registry)
      .Add({{std::string(kRunnerLabel), identity_}})
      .Set(1);
  const std::lock_guard lock(mutex_);
  for (const CounterField& field : kCounterFields) {
    int64_t& highest = highest_.*field.member;
    highest = std::max(highest, totals.*field.member);
    const CounterMetric metric = MetricFor(field);
    AddCounter(registry, metric.name, field.help, static_cast<double>(highest) / metric.scale);
  }
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

std::string RenderCoordinatorMetrics(int steps_done) {
  prometheus::Registry registry;
  AddCounter(registry, "datax_coordinator_steps_total", "Steps of the job's lifecycle that are done.", steps_done);
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

}  // namespace datax
