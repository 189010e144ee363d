#include "runner/engine/rate_limiter.h"

#include <algorithm>

namespace datax {

RateLimiter::RateLimiter(Rate rate, double share)
    : records_per_second_(static_cast<double>(rate.records) * share),
      bytes_per_second_(static_cast<double>(rate.bytes) * share) {}

Clock::time_point RateLimiter::Reserve(int64_t records, int64_t bytes, Clock::time_point now) {
  // The time spent making a batch counts towards its price, but a long pause does not buy a burst.
  constexpr std::chrono::milliseconds kMostCredit{200};
  const auto seconds = [](int64_t amount, double rate) { return rate > 0 ? static_cast<double>(amount) / rate : 0; };
  const std::chrono::duration<double> price(
      std::max(seconds(records, records_per_second_), seconds(bytes, bytes_per_second_)));
  if (price.count() == 0) return now;
  const std::lock_guard lock(mutex_);
  paid_until_ = std::max(paid_until_.value_or(now), now - kMostCredit) + std::chrono::ceil<Clock::duration>(price);
  return *paid_until_;
}

}  // namespace datax
