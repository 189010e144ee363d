#pragma once

#include <algorithm>

#include "core/base/error.h"
#include "core/data/batch.h"

namespace datax {

// Bounds what one step adds to one batch. Passing it is fatal, since no single row is at fault.
class GrowthLimit {
 public:
  explicit GrowthLimit(const Batch& batch) : limit_(std::min(batch.arena().size() + kMaxRowBytes, kLargestArena)) {}

  void Check(const Batch& batch, size_t more_bytes) const {
    if (batch.arena().size() + more_bytes <= limit_) return;
    throw Fatal("a transformer added more than {} MiB to one batch of {} rows", kMaxRowBytes >> 20, batch.rows());
  }

 private:
  // Half of what a Cell can address, which leaves room for the writer's conversions.
  static constexpr size_t kLargestArena = size_t{2} << 30;

  size_t limit_;
};

}  // namespace datax
