#include "operator/model/datax_job.h"

#include <nlohmann/json.hpp>

#include "operator/model/names.h"

namespace datax::k8s {

DataXJob ParseDataXJob(const Json& json) {
  const Json& metadata = json.at("metadata");
  const ObjectRef ref{metadata.at("namespace"), metadata.at("name"), metadata.at("uid")};
  return WithContext(ref.name_space + "/" + ref.name, [&] {
    return DataXJob{.ref = ref,
                    .resource_version = metadata.at("resourceVersion"),
                    .generation = metadata.at("generation"),
                    .deleting = metadata.contains("deletionTimestamp"),
                    .spec = std::make_shared<const Json>(json.at("spec")),
                    .status = ParseStatus(json.value("status", Json::object()))};
  });
}

Json StatusUpdate(const DataXJob& job, const JobStatus& status) {
  return {{"apiVersion", kJobApiVersion},
          {"kind", kJobKind},
          {"metadata",
           {{"namespace", job.ref.name_space},
            {"name", job.ref.name},
            {"uid", job.ref.uid},
            {"resourceVersion", job.resource_version}}},
          {"status", FormatStatus(status, job.generation)}};
}

}  // namespace datax::k8s
