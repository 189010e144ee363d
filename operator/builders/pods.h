#pragma once

#include <string>

#include "core/base/json.h"
#include "operator/model/datax_job.h"

// A pod is made of three layers: defaults that meet the restricted Pod Security level, the job's podTemplate over
// them, and last what the operator relies on.
namespace datax::k8s {

struct PodDefaults {
  std::string image;
  std::string pull_policy = "IfNotPresent";
  bool json_logs = false;
};

Json BuildCoordinatorPod(const DataXJob& job, const PodDefaults& defaults);
Json BuildRunnerPod(const DataXJob& job, int stage, const GroupStatus& group, const PodDefaults& defaults);

// Strategic merge patches.
Json ReleasePodPatch();
Json StopPodPatch();

}  // namespace datax::k8s
