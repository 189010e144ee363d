#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cluster/step.h"
#include "operator/base/time.h"
#include "operator/model/job_status.h"

namespace datax::k8s {

struct StepAnswer {
  enum class Kind { kDone, kRunning, kRefused, kUnreachable };

  Step step;
  Kind kind = Kind::kRunning;
  // The step's result, or what went wrong. Shared, since a list of slices can be tens of megabytes.
  std::shared_ptr<const std::string> text;
  Time time;
};

// One round over a job's runners.
struct Scrape {
  Time time;
  // By pod uid. A pod that did not answer is absent.
  std::map<std::string, Counters> counters;
};

struct StoredPlan {
  int stage = 0;
  std::vector<GroupStatus> groups;
};

// An object that could not be created.
struct Refusal {
  std::string message;
  bool permanent = false;
};

// What came of earlier actions. It lives in memory only: without it, the reconciler just asks again.
struct Observations {
  std::optional<StepAnswer> answer;
  Scrape latest_scrape;
  Scrape previous_scrape;
  std::optional<StoredPlan> stored_plan;
  std::optional<Refusal> refusal;
};

}  // namespace datax::k8s
