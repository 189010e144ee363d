#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/base/stop.h"

namespace datax {

// Lets attempts run together, or one alone. One that waits to run alone goes before any newcomer.
class SoloGate {
 public:
  class Pass {
   public:
    Pass(SoloGate& gate, bool alone, const std::stop_token& stop) : gate_(gate), alone_(alone) {
      std::unique_lock lock(gate_.mutex_);
      gate_.soloists_ += alone ? 1 : 0;
      // A stop ends the whole stage, so the count need not be put right.
      gate_.changed_.wait(lock, stop, [&] { return alone ? gate_.running_ == 0 : gate_.soloists_ == 0; });
      ThrowIfStopped(stop);
      ++gate_.running_;
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      const std::lock_guard lock(gate_.mutex_);
      --gate_.running_;
      gate_.soloists_ -= alone_ ? 1 : 0;
      gate_.changed_.notify_all();
    }

   private:
    SoloGate& gate_;
    bool alone_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  int running_ = 0;
  // Waiting or running.
  int soloists_ = 0;
};

}  // namespace datax
