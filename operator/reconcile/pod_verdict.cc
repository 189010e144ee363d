#include "operator/reconcile/pod_verdict.h"

#include "core/base/strings.h"
#include "core/cluster/pod_report.h"

namespace datax::k8s {
namespace {

PodVerdict Failed(std::string_view reason, const std::string& name, std::string_view fate, std::string_view detail,
                  Blame blame = Blame::kCounted) {
  std::string message = fmt::format("pod {} {}", name, fate);
  if (!detail.empty()) message += fmt::format(": {}", detail);
  return {PodState::kFailed, std::string(reason), std::move(message), blame};
}

PodVerdict Judge(const Pod& pod, const std::optional<PodReport>& report) {
  const std::string& name = pod.ref.name;
  // The report comes first: what the program has done stands, whatever befalls the pod afterwards.
  if (report && !report->error) return {PodState::kSucceeded};
  if (report && report->error->kind() != ErrorKind::kCancelled) {
    return {PodState::kFailed, std::string(kReportedError), report->error->what(),
            report->error->MayPass() ? Blame::kCounted : Blame::kFatal};
  }
  if (pod.disrupted && (pod.deleting || pod.ended()))
    return Failed("Evicted", name, "was evicted", pod.trouble, Blame::kDisrupted);
  if (pod.deleting) return Failed("PodDeleted", name, "was deleted", "", Blame::kDisrupted);
  if (!pod.ended()) return pod.running ? PodVerdict{PodState::kRunning} : PodVerdict{.message = pod.trouble};
  if (pod.exit && pod.exit->reason == "OOMKilled") {
    return Failed("OOMKilled", name, "ran out of memory", "raise its limit in podTemplate, or use fewer channels");
  }
  if (report || !pod.exit || !pod.trouble.empty()) return Failed("PodFailed", name, "was stopped", pod.trouble);
  return Failed("PodFailed", name, fmt::format("exited with code {}", pod.exit->code), Trim(pod.exit->message));
}

}  // namespace

PodVerdict JudgePod(const std::string& name, const Pod* pod) {
  if (pod == nullptr) return Failed("PodDeleted", name, "was deleted", "", Blame::kDisrupted);
  const std::optional<PodReport> report = pod->exit ? DecodePodReport(pod->exit->message) : std::nullopt;
  PodVerdict verdict = Judge(*pod, report);
  if (report) verdict.totals = report->counters;
  return verdict;
}

}  // namespace datax::k8s
