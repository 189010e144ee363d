#pragma once

#include <string>
#include <string_view>

#include "core/plan/plan.h"

namespace datax {

// One runner pod's share of a stage's plan.
struct Assignment {
  int stage = 0;
  // Summed over the stage's groups.
  int job_channels = 1;
  GroupPlan group;

  bool operator==(const Assignment&) const = default;
};

// JSON in gzip, whose checksum also catches a part that is missing from a stored plan.
std::string EncodeAssignment(const Assignment& assignment);
Assignment DecodeAssignment(std::string_view bytes);

}  // namespace datax
