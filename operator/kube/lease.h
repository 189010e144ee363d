#pragma once

#include <optional>
#include <string>

#include "core/base/json.h"
#include "core/base/stop.h"
#include "operator/base/time.h"
#include "operator/kube/kube_client.h"

namespace datax::k8s {

inline constexpr Resource kLeases{"/apis/coordination.k8s.io/v1", "leases"};

// One candidate's view of a Lease. It decides what to write, and makes no request.
class LeaseCandidate {
 public:
  LeaseCandidate(std::string identity, std::chrono::seconds duration)
      : identity_(std::move(identity)), duration_(duration) {}

  // `lease` in this candidate's name, unless another holds it. Another's hold ends when the lease has not changed for
  // its duration by our own clock, since the clocks of two nodes need not agree.
  std::optional<Json> Claim(Json lease, Clock::time_point now, Time wall_time);

  // `lease` with no holder, if this candidate holds it.
  std::optional<Json> Release(Json lease) const;

 private:
  const std::string identity_;
  const std::chrono::seconds duration_;
  std::string seen_spec_;
  Clock::time_point seen_since_;
};

// Empty if there is none.
std::string LeaseHolder(const Json& lease);

}  // namespace datax::k8s
