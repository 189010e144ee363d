#include "operator/model/names.h"

#include <fmt/core.h>

#include "core/base/strings.h"
#include "operator/base/crypto.h"

namespace datax::k8s {
namespace {

constexpr size_t kMaxLabelLength = 63;
constexpr size_t kHashLength = 8;

// "<start of name>-<hash><suffix>", as long as a DNS label may be.
std::string Abbreviate(std::string_view name, std::string_view hashed, std::string_view suffix) {
  const std::string start = ReplaceAll(name.substr(0, kMaxLabelLength - 1 - kHashLength - suffix.size()), ".", "-");
  return fmt::format("{}-{}{}", start, Sha256(hashed).substr(0, kHashLength), suffix);
}

std::string ChildName(const ObjectRef& job, std::string_view suffix) { return Abbreviate(job.name, job.uid, suffix); }

std::string AttemptSuffix(int attempt) { return attempt == 0 ? "" : fmt::format("-r{}", attempt); }

}  // namespace

std::string JobLabelValue(const ObjectRef& job) {
  return job.name.size() <= kMaxLabelLength ? job.name : Abbreviate(job.name, job.name, "");
}

std::string RunId(const ObjectRef& job) { return ReplaceAll(job.uid, "-", ""); }

std::string JobConfigMapName(const ObjectRef& job) { return ChildName(job, "-job"); }

std::string CoordinatorPodName(const ObjectRef& job, int attempt) {
  return ChildName(job, "-coordinator" + AttemptSuffix(attempt));
}

std::string RunnerPodName(const ObjectRef& job, int stage, int group, int attempt) {
  return ChildName(job, fmt::format("-s{}-g{}{}", stage, group, AttemptSuffix(attempt)));
}

std::string PlanConfigMapName(const ObjectRef& job, int stage, int group, int author, int part) {
  return ChildName(job, fmt::format("-s{}-g{}-plan{}{}", stage, group, part, AttemptSuffix(author)));
}

}  // namespace datax::k8s
