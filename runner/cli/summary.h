#pragma once

#include <string>

#include "core/plugin/handler.h"

namespace datax {

// One English sentence on a job that succeeded.
std::string Summary(const JobReport& report);

// The lines with which Java DataX ends a job that succeeded, and one that failed.
std::string DataxSummary(const JobReport& report);
std::string DataxFailure(const JobReport& report);

}  // namespace datax
