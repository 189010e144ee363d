#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/plan/counters.h"
#include "core/plan/plan.h"
#include "runner/engine/job_plugins.h"

namespace datax {

// Runs task groups of one stage in this process: all of them for `datax run`, one in a runner pod.
class StageRun {
 public:
  // `job_channels` counts the channels of all the stage's groups, here or elsewhere; this process takes its share of
  // the job's rate limits. `plugins` must outlive this object.
  StageRun(const JobPlugins& plugins, const std::string& run_id, size_t stage, std::vector<GroupPlan> groups,
           int job_channels);
  ~StageRun();

  // Returns when every task has committed. Otherwise it stops the rest and throws the first Error, which is
  // kCancelled if `stop` was the cause. Call it once.
  void Run(const std::stop_token& stop);

  // Committed tasks plus the running attempts, so a value can fall when an attempt fails. After Run, committed tasks
  // only. Any thread may call it at any time.
  Counters Totals() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax
