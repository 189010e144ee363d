#pragma once

#include <functional>
#include <stop_token>

#include "core/plan/counters.h"
#include "core/plugin/handler.h"
#include "runner/engine/job_plugins.h"

namespace datax {

struct Progress {
  // Of the whole job so far.
  Counters totals;
  // The running `content` entry, counting from 0, and how much of it is done, from 0 to 1.
  size_t stage = 0;
  double stage_fraction = 0;
};

struct LocalRunOptions {
  // What to do about an unfinished run of the same job.
  enum class Start {
    kDefault,
    // Fails if there is none, since running a finished job again could repeat its rows.
    kResume,
    // Resumes only a job that would otherwise be refused, since starting afresh would repeat its rows.
    kResumeIfUnfinished,
    kRestart,
  };

  Start start = Start::kDefault;
  // Called from another thread at this interval while tasks run.
  std::function<void(const Progress&)> on_progress;
  std::chrono::milliseconds progress_interval{1000};
};

// Runs a whole job in this process. A job that fails is reported, not thrown.
JobReport RunLocally(const JobPlugins& plugins, const LocalRunOptions& options, const std::stop_token& stop);

}  // namespace datax
