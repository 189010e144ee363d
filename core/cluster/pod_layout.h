#pragma once

#include <string>
#include <string_view>

// Where the programs in a job's pods find what the operator gives them, and where the operator finds them.
namespace datax {

inline constexpr std::string_view kCoordinatorCommand = "coordinator";
inline constexpr std::string_view kTaskGroupCommand = "task-group";

inline constexpr int kPodPort = 9410;
inline constexpr std::string_view kMetricsPath = "/metrics";
inline constexpr std::string_view kHealthPath = "/healthz";
inline constexpr std::string_view kStepPath = "/v1/step";

inline constexpr std::string_view kPodInputFolder = "/etc/datax/run";
inline constexpr std::string_view kJobBundleFile = "job.json";
// Within kPodInputFolder.
inline constexpr std::string_view kJobSourceFolder = "source";
inline std::string AssignmentFile(size_t part) { return "plan." + std::to_string(part); }

inline constexpr const char* kPodNameVariable = "DATAX_POD_NAME";
// JobOutline::job_key, once it is known.
inline constexpr const char* kJobKeyVariable = "DATAX_JOB_KEY";

inline constexpr std::string_view kPodReportPath = "/dev/termination-log";

}  // namespace datax
