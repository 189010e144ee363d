#include "runner/engine/channel.h"

#include "core/base/stop.h"

namespace datax {

void Channel::Open() {
  pushed_ = popped_ = queued_bytes_ = 0;
  closed_ = false;
}

void Channel::Push(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  queued_bytes_ += sizes_[pushed_ % ring_.size()] = Back().memory_bytes();
  ++pushed_;
  changed_.notify_one();
  changed_.wait(lock, stop, [&] { return pushed_ - popped_ < ring_.size() && queued_bytes_ < kMostQueuedBytes; });
  ThrowIfStopped(stop);
}

void Channel::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_one();
}

Batch* Channel::Front(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return popped_ < pushed_ || closed_; });
  ThrowIfStopped(stop);
  return popped_ < pushed_ ? &ring_[popped_ % ring_.size()] : nullptr;
}

void Channel::Pop() {
  // Only the writer changes popped_, so it may read it unlocked.
  const size_t slot = popped_ % ring_.size();
  if (ring_[slot].arena().capacity() > kMostQueuedBytes) ring_[slot] = Batch();
  const std::lock_guard lock(mutex_);
  queued_bytes_ -= sizes_[slot];
  ++popped_;
  changed_.notify_one();
}

}  // namespace datax
