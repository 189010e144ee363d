#include "operator/builders/child_object.h"

#include <nlohmann/json.hpp>

#include "operator/model/names.h"

namespace datax::k8s {

Json ChildObject(const ObjectRef& job, std::string_view kind, const std::string& name) {
  const Json owner = {{"apiVersion", kJobApiVersion}, {"kind", kJobKind},          {"name", job.name}, {"uid", job.uid},
                      {"controller", true},           {"blockOwnerDeletion", true}};
  return {{"apiVersion", "v1"},
          {"kind", kind},
          {"metadata",
           {{"namespace", job.name_space},
            {"name", name},
            {"labels", {{kJobLabel, JobLabelValue(job)}, {"app.kubernetes.io/managed-by", "datax-operator"}}},
            {"ownerReferences", Json::array({owner})}}}};
}

}  // namespace datax::k8s
