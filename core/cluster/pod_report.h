#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/plan/counters.h"

namespace datax {

// A job pod's last word, left as its termination message because it can end between two scrapes.
struct PodReport {
  // Absent on success.
  std::optional<Error> error;
  // Of committed tasks only: a runner's own, or the whole job's from a coordinator that has ended the job.
  Counters counters;
};

// Redacts the error, and shortens it so that the whole fits in a termination message.
std::string EncodePodReport(const PodReport& report);

// Absent if `text` is no report, as when the program crashed.
std::optional<PodReport> DecodePodReport(std::string_view text);

}  // namespace datax
