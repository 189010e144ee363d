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
#include "core/job/job_file.h"
#include "core/job/variables.h"

namespace datax {
namespace {

constexpr size_t kMaxConfigMapBytes = size_t{1} << 20;

std::filesystem::path InputPath(std::string_view name) { return std::filesystem::path(kPodInputFolder) / name; }

Json ReadDocument(const JobBundle& bundle, Variables& variables) {
  if (bundle.job_file.empty()) return *bundle.document;
  const std::filesystem::path path = InputPath(kJobSourceFolder) / bundle.job_file;
  if (!std::filesystem::exists(path)) {
    throw Fatal("the ConfigMap that spec.jobFrom names does not exist, or has no key {}", bundle.job_file);
  }
  return LoadJobFile(path, variables);
}

}  // namespace

std::string PodVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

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
  Json document = ReadDocument(bundle, variables);
  variables.Resolve(document);
  return ParseJob(std::move(document));
}

void ExpectSameJob(const JobPlugins& plugins) {
  const std::string expected = PodVariable(kJobKeyVariable);
  if (expected.empty() || expected == plugins.Key()) return;
  throw Fatal(
      "the job's readers or writers have changed since it began; put its ConfigMaps and Secrets back as they were, or "
      "create the job anew");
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
