#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string>

#include "operator/kube/kube_client.h"
#include "operator/kube/lease.h"

namespace datax::k8s {

struct ElectionOptions {
  ObjectRef lease;
  // No two live processes may share one.
  std::string identity;
  std::chrono::seconds duration{15};
};

// Lets one of several processes work at a time. It does not fence: one that is paused can wake up deposed, and make
// a few requests before it notices.
class Election {
 public:
  Election(const KubeConfig& config, ElectionOptions options);

  // Waits for the lease or `stop`, keeps the lease while `work` runs, and then gives it up. Ends the process if the
  // lease is lost, since requests that are under way cannot be recalled in any other way.
  void Lead(const std::function<void()>& work, const std::stop_token& stop);

  // Whether another holds the lease, as last seen. Thread-safe.
  bool standing_by() const { return standing_by_; }

 private:
  // Returns whether the lease is now ours.
  bool TryClaim();
  void Release() const;

  const ElectionOptions options_;
  const Duration retry_period_ = Duration(options_.duration) * 2 / 15;
  const Duration renew_deadline_ = Duration(options_.duration) * 2 / 3;
  const KubeClient client_;
  LeaseCandidate candidate_{options_.identity, options_.duration};
  std::atomic<bool> standing_by_ = false;
  std::atomic<Clock::time_point> claimed_at_;
};

}  // namespace datax::k8s
