#include "runner/engine/scoreboard.h"

#include <utility>

namespace datax {

void Scoreboard::Entry::Add(const Counters& change) {
  const std::lock_guard lock(board_.mutex_);
  counters_ += change;
  board_.totals_ += change;
}

Counters Scoreboard::Entry::counters() const {
  const std::lock_guard lock(board_.mutex_);
  return counters_;
}

std::optional<std::string> Scoreboard::Entry::FinishReading() {
  const std::lock_guard lock(board_.mutex_);
  finished_reading_ = true;
  const bool all_rows_read = board_.totals_.tasks_done + ++board_.tasks_committing_ == board_.task_count_;
  return board_.Judge(all_rows_read);
}

void Scoreboard::Entry::Settle(const Counters& committed) {
  const std::lock_guard lock(board_.mutex_);
  for (const CounterField& field : kCounterFields) {
    board_.totals_.*field.member += committed.*field.member - counters_.*field.member;
  }
  counters_ = {};
  if (std::exchange(finished_reading_, false)) --board_.tasks_committing_;
}

Counters Scoreboard::Totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

std::optional<std::string> Scoreboard::Violation() const {
  const std::lock_guard lock(mutex_);
  return Judge(false);
}

std::optional<std::string> Scoreboard::Judge(bool all_rows_read) const {
  std::optional<std::string> violation = limit_.Violation(totals_, all_rows_read);
  if (violation && !last_dirty_row_.empty()) violation = last_dirty_row_ + "; " + *violation;
  return violation;
}

void Scoreboard::NoteDirtyRow(std::string description) {
  const std::lock_guard lock(mutex_);
  last_dirty_row_ = std::move(description);
}

void Scoreboard::CountRetry() {
  const std::lock_guard lock(mutex_);
  ++totals_.task_retries;
}

}  // namespace datax
