#pragma once

#include <vector>

#include "operator/builders/pods.h"
#include "operator/control/job_observer.h"
#include "operator/kube/kube_client.h"
#include "operator/model/datax_job.h"
#include "operator/reconcile/actions.h"

namespace datax::k8s {

// Takes every action, even after one has failed, and then throws the first failure.
void Execute(std::vector<Action> actions, const DataXJob& job, const KubeClient& client, const PodDefaults& defaults,
             JobObserver& observer);

}  // namespace datax::k8s
