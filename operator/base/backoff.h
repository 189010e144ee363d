#pragma once

#include <algorithm>
#include <random>

#include "operator/base/time.h"

namespace datax::k8s {

inline Duration RandomBetween(Duration shortest, Duration longest) {
  thread_local std::minstd_rand random(std::random_device{}());
  return Duration(std::uniform_int_distribution(shortest.count(), longest.count())(random));
}

// Delays that double up to a limit, with jitter so that clients which failed together do not return together.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration Next() {
    const Duration delay = RandomBetween(next_ / 2, next_);
    next_ = std::min(next_ * 2, longest_);
    return delay;
  }
  void Reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace datax::k8s
