#pragma once

#include <vector>

#include "core/base/json.h"
#include "core/cluster/job_bundle.h"

// A job's `params` reach its pods by two ways. The kubelet fills in references, through the environment. Literal
// values go in the JobBundle, because Kubernetes would expand $(NAME) in them.
namespace datax::k8s {

std::vector<JobParam> BundleParams(const Json& job_spec);

// A container's `env` entries.
Json ParamEnvironment(const Json& job_spec);

}  // namespace datax::k8s
