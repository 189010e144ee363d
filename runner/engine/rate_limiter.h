#pragma once

#include <cstdint>
#include <mutex>

#include "core/base/stop.h"
#include "core/plan/limits.h"

namespace datax {

// Spaces out batches so that neither rate is passed, even over a short job. Thread-safe.
class RateLimiter {
 public:
  // Keeps to a `share`, from 0 to 1, of `rate`.
  explicit RateLimiter(Rate rate, double share = 1);

  double records_per_second() const { return records_per_second_; }
  double bytes_per_second() const { return bytes_per_second_; }

  // Returns the time at which a batch that is ready at `now` may pass.
  Clock::time_point Reserve(int64_t records, int64_t bytes, Clock::time_point now);

 private:
  double records_per_second_;
  double bytes_per_second_;
  std::mutex mutex_;
  std::optional<Clock::time_point> paid_until_;
};

}  // namespace datax
