#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "core/base/stop.h"
#include "core/cluster/step.h"

namespace datax {

// Hands steps from the threads that serve the operator to the one thread that runs them. Each step is handed over
// once and in the order of the lifecycle, however often it is asked for. Any step may come first. Thread-safe.
class StepMailbox {
 public:
  // `interrupt` ends the step in progress, and is called if kFail arrives during one.
  StepMailbox(int stages, std::function<void()> interrupt) : stages_(stages), interrupt_(std::move(interrupt)) {}

  // Returns the step's result, or nothing if it is not done after `wait`. Throws if it is out of order.
  std::optional<std::string> Ask(const Step& step, Clock::duration wait);

  // Waits for the next step to run. Throws Cancelled if `stop` comes first.
  Step Take(const std::stop_token& stop);
  // Gives the result of the step last taken.
  void Complete(std::string result);
  // The kFail that has been asked for, if one has.
  std::optional<Step> Failure();
  // No more steps will be run, so nobody should wait for one.
  void Close();

 private:
  bool Follows(const Step& step) const;

  const int stages_;
  const std::function<void()> interrupt_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // The step last accepted.
  std::optional<Step> current_;
  bool taken_ = false;
  std::optional<std::string> result_;
  std::optional<Step> failure_;
  bool closed_ = false;
};

}  // namespace datax
