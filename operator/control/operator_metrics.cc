#include "operator/control/operator_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace datax::k8s {
namespace {

template <typename Builder>
auto& Declare(prometheus::Registry& registry, Builder builder, const std::string& name, const std::string& help) {
  return builder.Name("datax_operator_" + name).Help(help).Register(registry);
}

}  // namespace

struct OperatorMetrics::State {
  prometheus::Registry registry;
  prometheus::Histogram& pass_seconds =
      Declare(registry, prometheus::BuildHistogram(), "reconcile_duration_seconds", "Time of a pass over one job.")
          .Add({}, prometheus::Histogram::BucketBoundaries{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60});
  prometheus::Counter& pass_errors =
      Declare(registry, prometheus::BuildCounter(), "reconcile_errors_total", "Passes that had to be tried again.")
          .Add({});
  prometheus::Gauge& queue_depth =
      Declare(registry, prometheus::BuildGauge(), "queue_depth", "Jobs that wait for a worker.").Add({});
  prometheus::Family<prometheus::Gauge>& jobs =
      Declare(registry, prometheus::BuildGauge(), "jobs", "DataXJobs by phase.");
};

OperatorMetrics::OperatorMetrics() : state_(std::make_unique<State>()) {}

OperatorMetrics::~OperatorMetrics() = default;

void OperatorMetrics::CountPass(Clock::duration time, bool failed) {
  state_->pass_seconds.Observe(std::chrono::duration<double>(time).count());
  if (failed) state_->pass_errors.Increment();
}

std::string OperatorMetrics::Render(const std::map<Phase, int>& jobs, size_t queue_depth) const {
  for (size_t index = 0; index < kPhaseNames.names.size(); ++index) {
    const auto phase = static_cast<Phase>(index);
    state_->jobs.Add({{"phase", std::string(kPhaseNames[phase])}}).Set(jobs.contains(phase) ? jobs.at(phase) : 0);
  }
  state_->queue_depth.Set(static_cast<double>(queue_depth));
  return prometheus::TextSerializer().Serialize(state_->registry.Collect());
}

}  // namespace datax::k8s
