#pragma once

#include "operator/builders/pods.h"
#include "operator/control/job_observer.h"
#include "operator/kube/kube_client.h"
#include "operator/model/datax_job.h"
#include "operator/reconcile/reconcile.h"

namespace datax::k8s {

// Uses up the decision's actions. Takes every one, even after one has failed, and then throws the first failure.
void Execute(Decision& decision, const DataXJob& job, const KubeClient& client, const PodDefaults& defaults,
             JobObserver& observer);

}  // namespace datax::k8s
