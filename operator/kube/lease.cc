#include "operator/kube/lease.h"

#include <nlohmann/json.hpp>

namespace datax::k8s {

std::string LeaseHolder(const Json& lease) { return lease.value("spec", Json::object()).value("holderIdentity", ""); }

std::optional<Json> LeaseCandidate::Claim(Json lease, Clock::time_point now, Time wall_time) {
  Json spec = lease.value("spec", Json::object());
  if (std::string text = spec.dump(); text != seen_spec_) {
    seen_spec_ = std::move(text);
    seen_since_ = now;
  }
  if (const std::string holder = LeaseHolder(lease); holder != identity_) {
    const std::chrono::seconds term(spec.value("leaseDurationSeconds", duration_.count()));
    if (!holder.empty() && now < seen_since_ + term) return std::nullopt;
    spec["holderIdentity"] = identity_;
    spec["acquireTime"] = FormatMicroTime(wall_time);
    spec["leaseTransitions"] = spec.value("leaseTransitions", -1) + 1;
  }
  spec["leaseDurationSeconds"] = duration_.count();
  spec["renewTime"] = FormatMicroTime(wall_time);
  lease["spec"] = std::move(spec);
  return lease;
}

std::optional<Json> LeaseCandidate::Release(Json lease) const {
  if (LeaseHolder(lease) != identity_) return std::nullopt;
  lease["spec"].erase("holderIdentity");
  return lease;
}

}  // namespace datax::k8s
