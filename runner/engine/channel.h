#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/data/batch.h"

namespace datax {

// A bounded ring of reused batches between one reader thread and one writer thread. Waits throw when `stop` stops.
class Channel {
 public:
  // Empties the channel for another attempt. No thread may be using it.
  void Open();

  // The reader fills Back and then Pushes it, which waits until there is another to fill.
  Batch& Back() { return ring_[pushed_ % ring_.size()]; }
  void Push(const std::stop_token& stop);
  void Close();

  // The writer takes the Front, null after the last, and Pops it when it is done with it.
  Batch* Front(const std::stop_token& stop);
  void Pop();

 private:
  // Batches with very large rows leave the rest of the ring unused.
  static constexpr size_t kMostQueuedBytes = size_t{8} << 20;

  std::array<Batch, 4> ring_;
  std::array<size_t, 4> sizes_{};
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t pushed_ = 0;
  size_t popped_ = 0;
  size_t queued_bytes_ = 0;
  bool closed_ = false;
};

}  // namespace datax
