#include "core/plugin/reader.h"

#include <algorithm>
#include <cmath>

namespace datax {

int SplitAdvice::TaskCount(int64_t bytes, int64_t all_bytes, bool forced) const {
  constexpr double kMostTasks = 100'000;
  if (keep_sources_whole || (bytes <= kSmallSourceBytes && !forced)) return 1;
  const double share = all_bytes > 0 ? static_cast<double>(bytes) / static_cast<double>(all_bytes) : 1;
  // Whole rounds, so that the channels finish together.
  const double rounds = std::max(1.0, std::ceil(static_cast<double>(all_bytes) / kTaskBytes / channels));
  return static_cast<int>(std::clamp(std::ceil(rounds * channels * share), 1.0, kMostTasks));
}

}  // namespace datax
