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
  // As JSON. A podTemplate that gives any resources replaces them whole, lest a request exceed its limit.
  std::string resources = R"({"requests": {"cpu": "100m", "memory": "256Mi"}})";
  bool json_logs = false;
};

// What is wrong with `text` as PodDefaults::resources; empty if nothing is.
std::string CheckResources(const std::string& text);

// The pods that `status` names.
Json BuildCoordinatorPod(const DataXJob& job, const JobStatus& status, const PodDefaults& defaults);
Json BuildRunnerPod(const DataXJob& job, const JobStatus& status, const GroupStatus& group,
                    const PodDefaults& defaults);

// Strategic merge patches.
Json ReleasePodPatch();
Json StopPodPatch();

}  // namespace datax::k8s
