#pragma once

#include <deque>
#include <string>

#include "core/base/stop.h"
#include "runner/engine/local_run.h"

namespace datax {

// Turns a run's progress reports into lines for people.
class ProgressMeter {
 public:
  ProgressMeter(size_t stages, Clock::time_point start);

  void Update(const Progress& progress, Clock::time_point now);

  // "45%, 1,000 rows, 200 rows/s, 1.5 MB/s, 6 s left".
  std::string Line() const;
  // The same behind a bar, in fewer than `width` columns.
  std::string Bar(size_t width) const;

 private:
  struct Sample {
    Progress progress;
    Clock::time_point time;
  };

  size_t stages_;
  // The last few seconds of the running stage, oldest first. Never empty.
  std::deque<Sample> recent_;
  Sample stage_start_;
};

// Has `options` draw a bar if standard error is a terminal, and else log a line every ten seconds.
void ShowProgress(size_t stages, LocalRunOptions& options);

}  // namespace datax
