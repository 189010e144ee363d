#pragma once

#include <optional>
#include <stop_token>

#include "runner/engine/task_attempt.h"

namespace datax {

// One of a group's channels. It runs one task at a time and retries it in place, so two attempts of a task never
// overlap, and a single channel keeps its tasks in order.
class Lane {
 public:
  explicit Lane(StageShare& share) : share_(share), parts_{.rate = RateLimiter(share.job.speed.channel_rate)} {}

  // Returns once the task has committed. Throws when it cannot be retried.
  void Run(const Task& task, const std::stop_token& stop);

 private:
  std::optional<Error> TryOnce(const Task& task, bool alone, const std::stop_token& stop);

  StageShare& share_;
  LaneParts parts_;
};

}  // namespace datax
