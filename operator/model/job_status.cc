#include "operator/model/job_status.h"

#include <algorithm>

namespace datax::k8s {

Counters JobStatus::StageTotals() const {
  Counters totals;
  for (const GroupStatus& group : groups) totals += group.totals;
  return totals;
}

Counters JobStatus::Totals() const { return final_totals.value_or(StageTotals() += earlier_stages); }

int JobStatus::PercentDone() const {
  if (phase == Phase::kComplete) return 100;
  if (!outline || outline->stages <= 0) return 0;
  double weight = 0;
  for (const GroupStatus& group : groups) weight += static_cast<double>(group.weight);
  const double of_stage = weight > 0 ? std::min(1.0, static_cast<double>(StageTotals().work_done) / weight) : 0;
  return static_cast<int>(100 * (stage + of_stage) / outline->stages);
}

}  // namespace datax::k8s
