#pragma once

#include <mutex>
#include <string>

#include "core/plan/counters.h"

namespace datax {

// A runner's Counters in Prometheus' text format. Thread-safe.
class RunnerMetrics {
 public:
  explicit RunnerMetrics(std::string identity) : identity_(std::move(identity)) {}

  // Shows the highest value that each counter has had. A total falls when an attempt fails, and Prometheus would
  // take that for a restart and count everything again.
  std::string Render(const Counters& totals);

 private:
  const std::string identity_;
  std::mutex mutex_;
  Counters highest_;
};

std::string RenderCoordinatorMetrics(int steps_done);

}  // namespace datax
