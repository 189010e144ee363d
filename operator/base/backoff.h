#pragma once

#include <algorithm>
#include <random>

#include "operator/base/time.h"

namespace datax::k8s {

// Delays that double up to a limit, with jitter so that clients which failed together do not return together.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration Next() {
    thread_local std::minstd_rand random(std::random_device{}());
    const Duration delay(std::uniform_int_distribution(next_.count() / 2, next_.count())(random));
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
