#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/plan/counters.h"
#include "core/plan/limits.h"

namespace datax {

// Sums the counters of a stage's tasks in this process, and judges them by the job's errorLimit. Thread-safe.
class Scoreboard {
 public:
  // The counters of one running attempt, which count towards the totals while it lives.
  class Entry {
   public:
    explicit Entry(Scoreboard& board) : board_(board) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { Settle({}); }

    void Add(const Counters& change);
    Counters counters() const;
    // Says that the attempt has seen all its rows. Returns why it must not commit, if it must not.
    std::optional<std::string> FinishReading();
    // Replaces the attempt's counters with those that were `committed`, for good.
    void Settle(const Counters& committed);

   private:
    Scoreboard& board_;
    Counters counters_;
    bool finished_reading_ = false;
  };

  // `task_count` is that of the whole stage, if it all runs here.
  Scoreboard(ErrorLimit limit, std::optional<int> task_count) : limit_(limit), task_count_(task_count) {}

  Counters Totals() const;
  std::optional<std::string> Violation() const;
  // Comes before the row is counted, so that whichever attempt first sees the limit passed can name a row.
  void NoteDirtyRow(std::string description);
  void CountRetry();

 private:
  // Needs the mutex.
  std::optional<std::string> Judge(bool all_rows_read) const;

  const ErrorLimit limit_;
  const std::optional<int> task_count_;
  mutable std::mutex mutex_;
  Counters totals_;
  int64_t tasks_committing_ = 0;
  std::string last_dirty_row_;
};

}  // namespace datax
