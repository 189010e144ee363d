#include "operator/reconcile/observations.h"

namespace datax::k8s {

void Scrape::Add(const std::string& pod_uid, const std::optional<Counters>& answer, const Scrape& previous) {
  if (!answer) {
    const auto earlier = previous.silent_since.find(pod_uid);
    silent_since[pod_uid] = earlier != previous.silent_since.end() ? earlier->second : time;
    return;
  }
  counters[pod_uid] = *answer;
  const auto before = previous.counters.find(pod_uid);
  const auto work = [](const Counters& of) { return of.records_read + of.records_written + of.tasks_done; };
  const bool still = before != previous.counters.end() && work(before->second) == work(*answer);
  moved_at[pod_uid] = still ? previous.moved_at.at(pod_uid) : time;
}

}  // namespace datax::k8s
