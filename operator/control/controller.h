#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "operator/base/backoff.h"
#include "operator/builders/pods.h"
#include "operator/control/job_observer.h"
#include "operator/control/operator_metrics.h"
#include "operator/control/work_queue.h"
#include "operator/kube/cache.h"
#include "operator/model/datax_job.h"
#include "operator/model/pod.h"

namespace datax::k8s {

struct ControllerOptions {
  PodDefaults pod_defaults;
  // A job's token is the HMAC of its uid under this key.
  std::string token_key;
  int workers = 8;
};

// The loop around Reconcile: it gathers a job's inputs, stores the status and then takes the actions.
class Controller {
 public:
  // `client` must outlive this object.
  Controller(const KubeClient& client, ControllerOptions options);

  // Returns at `stop`.
  void Run(const std::stop_token& stop);

  // Any thread may call these two.
  bool Ready() const { return jobs_.synced() && pods_.synced(); }
  std::string RenderMetrics() const;

 private:
  // What is remembered of a job between passes. Losing it costs only time.
  struct Memory {
    std::shared_ptr<JobObserver> observer;
    // The resourceVersion that our last write replaced. While the cache still shows it, a pass could only conflict.
    std::string replaced_version;
    Backoff retry{std::chrono::milliseconds(100), std::chrono::seconds(30)};
  };

  void Work(const std::stop_token& stop);
  void Process(const std::string& job_uid);
  // Returns whether the job still has a use for its Memory.
  bool RunPass(const DataXJob& job, Memory& memory);
  std::vector<Pod> PodsOf(const DataXJob& job) const;
  Memory& Recall(const std::string& job_uid);
  void Forget(const std::string& job_uid);

  const KubeClient& client_;
  const ControllerOptions options_;
  // Keyed by job uid. Shared with answers from pods, which may arrive late.
  const std::shared_ptr<WorkQueue> queue_ = std::make_shared<WorkQueue>();
  Cache<DataXJob> jobs_;
  Cache<Pod> pods_;
  OperatorMetrics metrics_;
  // Guards the map alone: an entry belongs to the worker that has taken its key.
  std::mutex memories_mutex_;
  std::map<std::string, Memory> memories_;
};

}  // namespace datax::k8s
