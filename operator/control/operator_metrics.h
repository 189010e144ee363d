#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/base/stop.h"
#include "operator/model/job_status.h"

namespace datax::k8s {

// Thread-safe.
class OperatorMetrics {
 public:
  OperatorMetrics();
  ~OperatorMetrics();

  void CountPass(Clock::duration time, bool failed);

  // Prometheus' text format.
  std::string Render(const std::map<Phase, int>& jobs, size_t queue_depth) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax::k8s
