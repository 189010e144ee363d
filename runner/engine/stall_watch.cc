#include "runner/engine/stall_watch.h"

#include <algorithm>

#include "core/base/log.h"

namespace datax {
namespace {

using namespace std::chrono_literals;

constexpr auto kFirstWarning = 60s;
constexpr std::chrono::milliseconds kDefaultTimeout = 1h;
// A query may sort for hours before its first row. This is DataX's limit.
constexpr std::chrono::milliseconds kDefaultFirstRowTimeout = 48h;

}  // namespace

StallWatch::Entry::Entry(StallWatch& watch, std::string name, std::function<void(const Error&)> end)
    : watch_(watch), name_(std::move(name)), end_(std::move(end)) {
  const std::lock_guard lock(watch_.mutex_);
  place_ = watch_.entries_.insert(watch_.entries_.end(), this);
}

StallWatch::Entry::~Entry() {
  const std::lock_guard lock(watch_.mutex_);
  watch_.entries_.erase(place_);
}

void StallWatch::Entry::WaitFor(Side side) {
  const std::lock_guard lock(watch_.mutex_);
  side_ = side;
  since_ = std::max(since_, Clock::now());
  warned_at_ = {};
}

void StallWatch::Entry::ExcuseUntil(Clock::time_point time) {
  const std::lock_guard lock(watch_.mutex_);
  // Rows from the reader show that it is alive, but say nothing of the writer.
  if (side_ == Side::kReaderAtFirst) side_ = Side::kReader;
  if (side_ == Side::kReader) since_ = std::max(since_, time);
}

StallWatch::StallWatch(std::optional<std::chrono::milliseconds> timeout)
    : timeout_(timeout), thread_([this](const std::stop_token& stop) { Watch(stop); }) {}

void StallWatch::Watch(const std::stop_token& stop) {
  const Clock::duration period = std::min<Clock::duration>(timeout_.value_or(kDefaultTimeout), kFirstWarning) / 4;
  while (SleepFor(period, stop)) {
    const std::lock_guard lock(mutex_);
    for (Entry* entry : entries_) Inspect(*entry);
  }
}

void StallWatch::Inspect(Entry& entry) const {
  if (entry.side_ == Side::kNone) return;
  const Clock::duration waited = Clock::now() - entry.since_;
  const auto blocked = [&] {
    return fmt::format("the {} has been blocked for {:.0f} s", entry.side_ == Side::kWriter ? "writer" : "reader",
                       std::chrono::duration<double>(waited).count());
  };
  if (waited >= timeout_.value_or(entry.side_ == Side::kReaderAtFirst ? kDefaultFirstRowTimeout : kDefaultTimeout)) {
    entry.end_(Transient("stalled: {} (core.container.task.stallTimeoutInMsec sets the limit)", blocked()));
    entry.side_ = Side::kNone;
  } else if (waited >= std::max<Clock::duration>(kFirstWarning, 2 * entry.warned_at_)) {
    LogWarning("{}: {}", entry.name_, blocked());
    entry.warned_at_ = waited;
  }
}

}  // namespace datax
