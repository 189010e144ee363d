#include "operator/reconcile/progress.h"

#include "core/cluster/runner_metrics.h"
#include "operator/model/names.h"

namespace datax::k8s {

void FollowRunners(Pass& pass) {
  const Scrape& latest = pass.seen.latest_scrape;
  ScrapeRunners next;
  for (GroupStatus& group : pass.status.groups) {
    if (group.pod.state != PodState::kRunning) continue;
    if (const auto found = latest.counters.find(group.pod.uid); found != latest.counters.end()) {
      group.totals = found->second;
    }
    if (const std::string& ip = pass.Find(group.pod)->ip; !ip.empty()) {
      next.targets.push_back({group.pod.uid, ip, RunnerIdentity(RunId(pass.job), pass.status.stage, group.id)});
    }
  }
  if (!next.targets.empty() && pass.Reached(latest.time + kScrapeInterval)) pass.actions.emplace_back(std::move(next));
}

}  // namespace datax::k8s
