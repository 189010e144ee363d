#include "operator/kube/election.h"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/base/log.h"

namespace datax::k8s {
namespace {

Json ReadOrInvent(const KubeClient& client, const ObjectRef& lease) {
  try {
    return client.Get(kLeases, lease);
  } catch (const ApiError& error) {
    if (!error.IsNotFound()) throw;
    return {{"apiVersion", "coordination.k8s.io/v1"},
            {"kind", "Lease"},
            {"metadata", {{"namespace", lease.name_space}, {"name", lease.name}}}};
  }
}

}  // namespace

// A request that hangs must leave time for another before the deadline.
Election::Election(const KubeConfig& config, ElectionOptions options)
    : options_(std::move(options)), client_(config, {.timeout = options_.duration / 3, .retries = 0}) {}

void Election::Lead(const std::function<void()>& work, const std::stop_token& stop) {
  while (!TryClaim()) {
    if (!SleepFor(retry_period_, stop)) return;
  }
  LogInfo("leading as {}", options_.identity);
  {
    const std::jthread renewer([&](const std::stop_token& done) {
      while (SleepFor(retry_period_, done)) TryClaim();
    });
    const std::jthread watchdog([&](const std::stop_token& done) {
      while (Clock::now() < claimed_at_.load() + renew_deadline_ && !standing_by_) {
        if (!SleepFor(retry_period_ / 10, done)) return;
      }
      LogError("lost the lease {}/{}; exiting", options_.lease.name_space, options_.lease.name);
      std::_Exit(EXIT_FAILURE);
    });
    work();
  }
  Release();
}

bool Election::TryClaim() {
  try {
    const Json lease = ReadOrInvent(client_, options_.lease);
    // After the read, so that another's hold is not cut short; before the write, so that ours is not drawn out.
    const Clock::time_point now = Clock::now();
    const std::optional<Json> claim = candidate_.Claim(lease, now, Time::clock::now());
    if (!claim) {
      if (!standing_by_.exchange(true)) LogInfo("standing by while {} leads", LeaseHolder(lease));
      return false;
    }
    if (lease["metadata"].contains("resourceVersion")) {
      client_.Update(kLeases, *claim);
    } else {
      client_.Create(kLeases, *claim);
    }
    claimed_at_ = now;
    standing_by_ = false;
    return true;
  } catch (const std::exception& error) {
    LogWarning("claiming the lease {}/{}: {}", options_.lease.name_space, options_.lease.name, error.what());
    return false;
  }
}

void Election::Release() const {
  try {
    if (const auto released = candidate_.Release(client_.Get(kLeases, options_.lease))) {
      client_.Update(kLeases, *released);
    }
  } catch (const std::exception& error) {
    LogWarning("the next leader must wait for the lease to run out: {}", error.what());
  }
}

}  // namespace datax::k8s
