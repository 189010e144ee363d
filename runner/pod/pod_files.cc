#include "runner/pod/pod_files.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/secrets.h"
#include "core/cluster/pod_layout.h"
#include "core/cluster/pod_report.h"
#include "core/job/variables.h"

namespace datax {
namespace {

constexpr size_t kMaxConfigMapBytes = size_t{1} << 20;

std::filesystem::path InputPath(std::string_view name) { return std::filesystem::path(kPodInputFolder) / name; }

}  // namespace

JobBundle ReadJobBundle() { return DecodeJobBundle(ReadFile(InputPath(kJobBundleFile), kMaxConfigMapBytes)); }

Assignment ReadAssignment() {
  std::string bytes;
  for (size_t part = 0; std::filesystem::exists(InputPath(AssignmentFile(part))); ++part) {
    bytes += ReadFile(InputPath(AssignmentFile(part)), kMaxConfigMapBytes);
  }
  return DecodeAssignment(bytes);
}

Job ResolveJob(const JobBundle& bundle) {
  Variables variables;
  for (const JobParam& param : bundle.params) {
    const char* value = param.variable.empty() ? param.value.c_str() : std::getenv(param.variable.c_str());
    // An optional reference to a key that does not exist.
    if (value == nullptr) continue;
    if (param.secret) RegisterSecret(value);
    variables.Set(param.name, value);
  }
  Json document = *bundle.document;
  variables.Resolve(document);
  return ParseJob(std::move(document));
}

int RunAndReport(const std::function<void(Counters&)>& work) {
  PodReport report;
  try {
    work(report.counters);
  } catch (const std::exception&) {
    report.error = CurrentError();
    LogError("{}", report.error->what());
  }
  // The path is a mount point, so it is written in place.
  File(std::string(kPodReportPath), O_WRONLY | O_TRUNC).Write(EncodePodReport(report));
  return report.error ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace datax
