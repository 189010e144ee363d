#pragma once

#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "core/cluster/assignment.h"
#include "operator/model/datax_job.h"

namespace datax::k8s {

// Holds the JobBundle, for every pod of the job.
Json BuildJobConfigMap(const DataXJob& job, std::string_view token);

// Hold one runner's Assignment, in as many parts as the size limit of a ConfigMap calls for.
std::vector<Json> BuildPlanConfigMaps(const ObjectRef& job, int author, const Assignment& assignment);

}  // namespace datax::k8s
