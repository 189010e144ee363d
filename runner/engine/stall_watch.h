#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "core/base/stop.h"

namespace datax {

// Warns of attempts in which one side has kept the other waiting for long, and then ends them. Thread-safe.
class StallWatch {
 public:
  enum class Side { kNone, kReaderAtFirst, kReader, kWriter };

  class Entry {
   public:
    // `end` is called with the reason, from another thread, if the attempt stalls.
    Entry(StallWatch& watch, std::string name, std::function<void(const Error&)> end);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    // Starts the clock again.
    void WaitFor(Side side);
    // Stops the clock while the engine itself holds the rows back.
    void ExcuseUntil(Clock::time_point time);

   private:
    friend class StallWatch;

    StallWatch& watch_;
    std::list<Entry*>::iterator place_;
    std::string name_;
    std::function<void(const Error&)> end_;
    Side side_ = Side::kNone;
    Clock::time_point since_ = Clock::now();
    Clock::duration warned_at_{};
  };

  explicit StallWatch(std::optional<std::chrono::milliseconds> timeout);

 private:
  void Watch(const std::stop_token& stop);
  void Inspect(Entry& entry) const;

  const std::optional<std::chrono::milliseconds> timeout_;
  std::mutex mutex_;
  std::list<Entry*> entries_;
  std::jthread thread_;
};

}  // namespace datax
