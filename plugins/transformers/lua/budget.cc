#include "plugins/transformers/lua/budget.h"

#include <ctime>

#include "core/base/stop.h"
#include "core/base/strings.h"

namespace datax {

void Budget::Review() {
  ThrowIfStopped(stop_);
  if (spent_ > kSteps) throw Fatal("the script took more than {} steps for one row", FormatCount(kSteps));
  timespec time = {};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  const auto now = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  if (!started_) started_ = now;
  if (now - *started_ > kProcessorTime)
    throw Fatal("the script ran for more than {} s for one row", kProcessorTime.count());
  next_review_ = spent_ + kReviewEvery;
}

}  // namespace datax
