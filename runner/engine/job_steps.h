#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/job/job.h"
#include "core/plan/counters.h"
#include "core/plan/plan.h"
#include "core/plugin/plugin.h"
#include "runner/engine/job_plugins.h"

namespace datax {

// The job halves of a job's plugins, taken through the lifecycle. `datax run` and the coordinator pod both call:
//
//   Begin; then for each stage Open, (run the tasks), Close; then Finish.   After any failure: Fail.
//
// Every step but Fail throws an Error. Not thread-safe.
class JobSteps {
 public:
  // Checks every plugin's parameters, and connects to nothing. `run_id` is lower-case letters and digits, unique to
  // this run and the same in all its processes. `plugins` must outlive this object.
  JobSteps(const JobPlugins& plugins, std::string run_id, std::stop_token stop);

  // preHandler.
  void Begin();
  // init, prepare and split. The source's snapshot is held until Close.
  Slices Open(size_t stage, int channels);
  // init and split alone, which change nothing.
  Slices Preview(size_t stage, int channels);
  // Checks errorLimit against the stage's `totals`, then runs post.
  void Close(size_t stage, const Counters& totals);
  // postHandler and hooks.
  void Finish();
  // Removes what the open stage has staged, and tells the hooks. `open_totals` are that stage's. Does not throw.
  void Fail(const std::string& reason, const Counters& open_totals) noexcept;

  // Summed over the closed stages.
  const Counters& totals() const { return totals_; }

 private:
  struct StageJobs {
    std::unique_ptr<ReaderJob> reader;
    std::unique_ptr<WriterJob> writer;
  };

  void Init(size_t stage);
  Slices Split(size_t stage, int channels);
  JobReport Report(std::optional<std::string> failure) const;
  void CallHooks(const JobReport& report) noexcept;

  const JobPlugins& plugins_;
  RunContext run_;
  Clock::time_point started_ = Clock::now();
  std::vector<StageJobs> stages_;
  std::optional<size_t> open_stage_;
  std::unique_ptr<Handler> pre_handler_;
  std::unique_ptr<Handler> post_handler_;
  std::vector<std::unique_ptr<Hook>> hooks_;
  Counters totals_;
};

}  // namespace datax
