#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/cluster/step.h"
#include "core/plan/plan.h"
#include "operator/kube/kube_client.h"
#include "operator/model/job_status.h"

// Every action is safe to repeat, and safe to take on the word of a cache that is out of date.
namespace datax::k8s {

// These two make the pod that the status names. Pods are created behind kLaunchGate, so creating one starts nothing.
struct CreateCoordinator {};

struct CreateRunner {
  GroupStatus group;
};

// Removes kLaunchGate.
struct ReleasePod {
  ObjectRef pod;
};

// Ends the pod's containers and keeps the pod.
struct StopPod {
  ObjectRef pod;
};

struct DeletePod {
  ObjectRef pod;
};

// Leads to Observations::stored_plan.
struct StorePlan {
  int stage = 0;
  PlanStatus status;
  Plan plan;
};

// Leads to Observations::answer.
struct AskCoordinator {
  std::string ip;
  Step step;
};

// Leads to Observations::latest_scrape.
struct ScrapeRunners {
  struct Target {
    std::string pod_uid;
    std::string ip;
    std::string identity;
  };

  std::vector<Target> targets;
};

// An Event on the job. Unlike the other actions it is asked for once, and may be lost.
struct RecordEvent {
  bool warning = false;
  std::string reason;
  std::string message;
};

struct DeleteJob {};

using Action = std::variant<CreateCoordinator, CreateRunner, ReleasePod, StopPod, DeletePod, StorePlan, AskCoordinator,
                            ScrapeRunners, RecordEvent, DeleteJob>;

}  // namespace datax::k8s
