#include "operator/control/operator_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <map>

#include "core/base/version.h"
#include "core/cluster/runner_metrics.h"
#include "operator/control/job_metrics.h"
#include "operator/model/queued_status.h"

namespace datax::k8s {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;
using Buckets = prometheus::Histogram::BucketBoundaries;

template <typename Builder>
auto& Declare(prometheus::Registry& registry, Builder builder, const std::string& name, std::string_view help) {
  return builder.Name("datax_operator_" + name).Help(std::string(help)).Register(registry);
}

double Seconds(auto duration) { return std::chrono::duration<double>(duration).count(); }

prometheus::Labels PhaseLabel(std::string_view phase) { return {{"phase", std::string(phase)}}; }

}  // namespace

struct OperatorMetrics::State {
  prometheus::Registry registry;
  prometheus::Histogram& pass_seconds =
      Declare(registry, BuildHistogram(), "reconcile_duration_seconds", "Time of a pass over one job.")
          .Add({}, Buckets{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60});
  prometheus::Counter& pass_errors =
      Declare(registry, BuildCounter(), "reconcile_errors_total", "Passes that had to be tried again.").Add({});
  prometheus::Gauge& queue_depth =
      Declare(registry, BuildGauge(), "queue_depth", "Jobs that wait for a worker.").Add({});
  prometheus::Histogram& queue_seconds =
      Declare(registry, BuildHistogram(), "queue_wait_seconds", "Time that a job waited for a worker.")
          .Add({}, Buckets{0.001, 0.01, 0.1, 1, 5, 15, 60, 300});
  prometheus::Histogram& start_seconds =
      Declare(registry, BuildHistogram(), "job_start_latency_seconds",
              "Time from a job's creation to its coordinator's first answer.")
          .Add({}, Buckets{1, 2, 4, 8, 15, 30, 60, 120, 300, 900, 3600, 14400, 86400});
  prometheus::Family<prometheus::Counter>& requests =
      Declare(registry, BuildCounter(), "api_requests_total", "Requests to the API server. Code 0 is no answer.");
  prometheus::Family<prometheus::Counter>& finished =
      Declare(registry, BuildCounter(), "jobs_finished_total", "Jobs that this process has seen to their end.");
  prometheus::Counter& replacements =
      Declare(registry, BuildCounter(), "pod_replacements_total", "Pods that were lost and replaced.").Add({});
  prometheus::Family<prometheus::Gauge>& jobs = Declare(registry, BuildGauge(), "jobs", "DataXJobs by phase.");
  prometheus::Gauge& working =
      Declare(registry, BuildGauge(), "leader", "1 if this process leads and has listed the jobs.").Add({});
  // In the order of kCounterFields.
  std::vector<prometheus::Counter*> totals;
  JobMetrics by_job;
};

// Counters start at zero, or Prometheus would miss their first rise.
OperatorMetrics::OperatorMetrics() : state_(std::make_unique<State>()) {
  Declare(state_->registry, BuildGauge(), "build_info", "Always 1.").Add({{"version", std::string(Version())}}).Set(1);
  for (const Phase phase : {Phase::kComplete, Phase::kFailed}) state_->finished.Add(PhaseLabel(kPhaseNames[phase]));
  for (const CounterField& field : kCounterFields) {
    const std::string name = MetricFor(field).name;
    state_->totals.push_back(
        &Declare(state_->registry, BuildCounter(), name.substr(name.find('_') + 1), field.help).Add({}));
  }
}

OperatorMetrics::~OperatorMetrics() = default;

void OperatorMetrics::CountPass(Clock::duration time, bool failed) {
  state_->pass_seconds.Observe(Seconds(time));
  if (failed) state_->pass_errors.Increment();
}

void OperatorMetrics::CountQueueWait(Clock::duration time) { state_->queue_seconds.Observe(Seconds(time)); }

void OperatorMetrics::CountRequest(std::string_view verb, int status) {
  state_->requests.Add({{"verb", std::string(verb)}, {"code", std::to_string(status)}}).Increment();
}

void OperatorMetrics::CountChange(const DataXJob& job, const JobStatus& status, Time now) {
  const Counters before = job.status.Totals();
  const Counters after = status.Totals();
  for (size_t index = 0; index < kCounterFields.size(); ++index) {
    const CounterField& field = kCounterFields[index];
    const int64_t rise = std::max<int64_t>(0, after.*field.member - before.*field.member);
    state_->totals[index]->Increment(static_cast<double>(rise) / MetricFor(field).scale);
  }
  state_->replacements.Increment(status.replacements - job.status.replacements);
  if (status.outline && !job.status.outline) state_->start_seconds.Observe(std::max(0.0, Seconds(now - job.created)));
  if (status.finished() && !job.status.finished()) {
    state_->finished.Add(PhaseLabel(kPhaseNames[status.phase])).Increment();
    state_->by_job.NoteFinished({.ref = job.ref, .status = status});
  }
}

std::string OperatorMetrics::Render(std::vector<std::shared_ptr<const DataXJob>> jobs, size_t queue_depth,
                                    bool working) const {
  std::map<std::string_view, int> phases{{kQueuedPhase, 0}};
  for (const std::string_view phase : kPhaseNames.names) phases[phase] = 0;
  for (const auto& job : jobs) ++phases[job->queue_ticket ? kQueuedPhase : kPhaseNames[job->status.phase]];
  for (const auto& [phase, count] : phases) state_->jobs.Add(PhaseLabel(phase)).Set(count);
  state_->queue_depth.Set(static_cast<double>(queue_depth));
  state_->working.Set(working ? 1 : 0);
  return prometheus::TextSerializer().Serialize(state_->registry.Collect()) +
         state_->by_job.Render(std::move(jobs), Time::clock::now());
}

}  // namespace datax::k8s
