#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <utility>

namespace datax {

// The work that a script may do for one row.
class Budget {
 public:
  static constexpr int64_t kSteps = 20'000'000;
  // One step, such as comparing two long strings, can be slow.
  static constexpr std::chrono::seconds kProcessorTime{10};

  explicit Budget(std::stop_token stop) : stop_(std::move(stop)) {}

  void Reset() {
    spent_ = 0;
    next_review_ = kReviewEvery;
    started_.reset();
  }

  // Throws once the budget is used up or the job stops, and from then on at each call until Reset.
  void Spend(int64_t steps) {
    spent_ += steps;
    if (spent_ >= next_review_) Review();
  }

 private:
  static constexpr int64_t kReviewEvery = 256;

  void Review();

  std::stop_token stop_;
  int64_t spent_ = 0;
  int64_t next_review_ = kReviewEvery;
  // Read at the first review, so that a short script never asks for the time.
  std::optional<std::chrono::nanoseconds> started_;
};

}  // namespace datax
