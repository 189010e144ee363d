#include "operator/builders/config_maps.h"

#include <nlohmann/json.hpp>

#include "core/cluster/job_bundle.h"
#include "core/cluster/pod_layout.h"
#include "operator/base/crypto.h"
#include "operator/builders/child_object.h"
#include "operator/builders/params.h"
#include "operator/model/names.h"

namespace datax::k8s {
namespace {

// Under the limit of 1 MiB even in base64.
constexpr size_t kPlanPartBytes = size_t{700} << 10;

Json ImmutableConfigMap(const ObjectRef& job, const std::string& name) {
  Json config_map = ChildObject(job, "ConfigMap", name);
  config_map["immutable"] = true;
  return config_map;
}

}  // namespace

Json BuildJobConfigMap(const DataXJob& job, std::string_view token) {
  Json document = Json::object();
  for (const std::string_view key : {"job", "core", "common"}) {
    if (job.spec->contains(key)) document[key] = job.spec->at(key);
  }
  Json config_map = ImmutableConfigMap(job.ref, JobConfigMapName(job.ref));
  config_map["data"][kJobBundleFile] =
      EncodeJobBundle({.run_id = RunId(job.ref),
                       .token_digest = Sha256(token),
                       .document = std::make_shared<const Json>(std::move(document)),
                       .params = BundleParams(*job.spec),
                       .job_file = job.spec->value("/jobFrom/configMapKeyRef/key"_json_pointer, ""),
                       .restart = job.spec->value("restart", false)});
  return config_map;
}

std::vector<Json> BuildPlanConfigMaps(const ObjectRef& job, int author, const Assignment& assignment) {
  const std::string bytes = EncodeAssignment(assignment);
  std::vector<Json> parts;
  for (size_t part = 0; part * kPlanPartBytes < bytes.size(); ++part) {
    Json& config_map = parts.emplace_back(ImmutableConfigMap(
        job, PlanConfigMapName(job, assignment.stage, assignment.group.id, author, static_cast<int>(part))));
    config_map["binaryData"][AssignmentFile(part)] =
        EncodeBase64(std::string_view(bytes).substr(part * kPlanPartBytes, kPlanPartBytes));
  }
  return parts;
}

}  // namespace datax::k8s
