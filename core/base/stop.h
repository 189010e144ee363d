#pragma once

#include <chrono>
#include <stop_token>

#include "core/base/error.h"

namespace datax {

using Clock = std::chrono::steady_clock;

inline void ThrowIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

// Returns false, early, if a stop is requested.
bool SleepUntil(Clock::time_point deadline, const std::stop_token& stop);

inline bool SleepFor(Clock::duration time, const std::stop_token& stop) {
  return SleepUntil(Clock::now() + time, stop);
}

// A token that stops on SIGINT, SIGTERM or SIGQUIT; a second signal ends the process at once.
// Call it once, before any thread starts.
std::stop_token StopOnSignals();

}  // namespace datax
