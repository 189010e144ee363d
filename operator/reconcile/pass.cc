#include "operator/reconcile/pass.h"

#include <algorithm>

#include "core/base/utf8.h"

namespace datax::k8s {

const Pod* Pass::Find(const PodRecord& record) const {
  const auto found = std::ranges::find_if(pods, [&](const Pod& pod) { return pod.ref.uid == record.uid; });
  return found == pods.end() ? nullptr : &*found;
}

void Pass::WakeAt(Time time) { wake_at = std::min(time, wake_at.value_or(time)); }

void Pass::Fail(std::string_view reason, std::string_view message) {
  constexpr size_t kMaxFailureBytes = 2048;
  if (failing()) return;
  status.failure = {std::string(reason), Shorten(message, kMaxFailureBytes), now};
  status.phase = Phase::kStopping;
}

void Pass::End(Phase phase) {
  status.phase = phase;
  status.completion_time = now;
}

std::string Shorten(std::string_view text, size_t max_bytes) {
  const std::string_view kept = text.substr(0, ValidUtf8Prefix(text.substr(0, max_bytes)));
  return std::string(kept) + (kept.size() < text.size() ? "..." : "");
}

}  // namespace datax::k8s
