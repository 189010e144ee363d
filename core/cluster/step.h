#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/plan/counters.h"
#include "core/plan/limits.h"
#include "core/plan/plan.h"

// The operator posts a Step to the coordinator, again and again until it is done. A step runs once, however often
// it is posted.
namespace datax {

enum class StepKind { kBegin, kOpen, kClose, kFinish, kFail };

struct Step {
  StepKind kind = StepKind::kBegin;
  // For kOpen and kClose.
  int stage = 0;
  // For kOpen.
  int channels = 0;
  // The open stage's, for kClose and kFail.
  Counters totals;
  // For kFail.
  std::string reason;

  bool IsSameStep(const Step& other) const { return kind == other.kind && stage == other.stage; }
};

// The HTTP status of the answer. A step that fails ends the coordinator, whose PodReport then says why.
inline constexpr int kStepDone = 200;
inline constexpr int kStepRunning = 202;

// How long the coordinator holds a request open in the hope of answering kStepDone.
inline constexpr std::chrono::seconds kStepWait{10};

// The result of kBegin: the job's settings, which the operator cannot read since they may hold variables.
struct JobOutline {
  int stages = 0;
  Speed speed;
  ErrorLimit error_limit;
};

std::string EncodeStep(const Step& step);
Step DecodeStep(std::string_view text);

std::string EncodeJobOutline(const JobOutline& outline);
JobOutline DecodeJobOutline(std::string_view text);

// The result of kOpen.
std::string EncodeSlices(const Slices& slices);
Slices DecodeSlices(std::string_view text);

}  // namespace datax
