#include "runner/pod/step_mailbox.h"

namespace datax {

std::optional<std::string> StepMailbox::Ask(const Step& step, Clock::duration wait) {
  const Clock::time_point deadline = Clock::now() + wait;
  std::unique_lock lock(mutex_);
  const auto is_current = [&] { return current_ && current_->IsSameStep(step); };

  // A failure may be announced at any time, and waits for the step in progress.
  if (step.kind == StepKind::kFail) {
    const auto is_idle = [&] { return closed_ || !current_ || result_ || is_current(); };
    if (!changed_.wait_until(lock, deadline, is_idle)) return std::nullopt;
  }
  if (!is_current()) {
    if (closed_) return std::nullopt;
    if (!Follows(step)) throw Fatal("the step is out of order");
    current_ = step;
    taken_ = false;
    result_.reset();
    changed_.notify_all();
  }
  changed_.wait_until(lock, deadline, [&] { return closed_ || result_ || !is_current(); });
  return is_current() ? result_ : std::nullopt;
}

bool StepMailbox::Follows(const Step& step) const {
  if (step.kind == StepKind::kFail) return true;
  if (!current_) return step.IsSameStep({.kind = StepKind::kBegin});
  if (!result_) return false;
  const auto opens_or_finishes = [&](int stage) {
    return step.IsSameStep(stage < stages_ ? Step{StepKind::kOpen, stage} : Step{StepKind::kFinish});
  };
  switch (current_->kind) {
    case StepKind::kBegin: return opens_or_finishes(0);
    case StepKind::kOpen: return step.IsSameStep({StepKind::kClose, current_->stage});
    case StepKind::kClose: return opens_or_finishes(current_->stage + 1);
    default: return false;
  }
}

Step StepMailbox::Take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return current_ && !taken_; });
  ThrowIfStopped(stop);
  taken_ = true;
  return *current_;
}

void StepMailbox::Complete(std::string result) {
  const std::lock_guard lock(mutex_);
  result_ = std::move(result);
  changed_.notify_all();
}

void StepMailbox::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace datax
