#pragma once

#include <chrono>
#include <string>

namespace datax::k8s {

// Wall-clock time, since it is stored in a job's status and read by the next operator.
using Time = std::chrono::system_clock::time_point;
using Duration = std::chrono::milliseconds;

// RFC 3339 in UTC, to the second, as Kubernetes writes it.
std::string FormatTime(Time time);
// The same to the microsecond, as a Lease has it.
std::string FormatMicroTime(Time time);
Time ParseTime(const std::string& text);

}  // namespace datax::k8s
