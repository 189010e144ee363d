#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/stop.h"
#include "operator/model/datax_job.h"

namespace datax::k8s {

// Thread-safe.
class OperatorMetrics {
 public:
  OperatorMetrics();
  ~OperatorMetrics();

  void CountPass(Clock::duration time, bool failed);
  void CountQueueWait(Clock::duration time);
  // `status` is 0 if no answer came.
  void CountRequest(std::string_view verb, int status);
  // `status` has just been stored in place of the job's.
  void CountChange(const DataXJob& job, const JobStatus& status, Time now);

  // Prometheus' text format.
  std::string Render(std::vector<std::shared_ptr<const DataXJob>> jobs, size_t queue_depth, bool working) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax::k8s
