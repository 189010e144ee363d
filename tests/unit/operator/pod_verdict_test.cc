#include "operator/reconcile/pod_verdict.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/cluster/pod_report.h"

namespace datax::k8s {
namespace {

Json MainContainer(const std::string& phase, const Json& state) {
  const Json container = {{"name", "datax"}, {"state", state}};
  return {{"phase", phase}, {"containerStatuses", Json::array({container})}};
}

Json Terminated(int code, const std::string& reason, const std::string& message) {
  return MainContainer("Running", {{"terminated", {{"exitCode", code}, {"reason", reason}, {"message", message}}}});
}

TEST(PodVerdictTest, SaysPlainlyWhatBecameOfAPod) {
  struct Case {
    Json status;
    bool deleting;
    PodState state;
    std::string reason;
    std::string message;
  };
  using enum PodState;
  const Json running = MainContainer("Running", {{"running", Json::object()}});
  const std::vector<Case> cases = {
      {running, false, kRunning},
      {running, true, kFailed, "PodDeleted", "pod p was deleted"},
      {R"({"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]})"_json,
       true, kFailed, "Evicted", "pod p was evicted: PreemptionByScheduler"},
      {Terminated(0, "Completed", EncodePodReport({})), true, kSucceeded},
      {Terminated(1, "Error", EncodePodReport({Fatal("no table")})), false, kFailed, "JobError", "no table"},
      {Terminated(1, "Error", EncodePodReport({Cancelled()})), false, kFailed, "PodFailed", "pod p was stopped"},
      {Terminated(0, "Completed", ""), false, kFailed, "PodFailed", "pod p exited with code 0"},
      {Terminated(139, "Error", "last line\n"), false, kFailed, "PodFailed", "pod p exited with code 139: last line"},
      {Terminated(137, "OOMKilled", ""), false, kFailed, "OOMKilled",
       "pod p ran out of memory: raise its limit in podTemplate, or use fewer channels"},
      {R"({"phase": "Failed", "reason": "Evicted", "message": "low on disk"})"_json, false, kFailed, "PodFailed",
       "pod p was stopped: Evicted: low on disk"},
      {R"({"phase": "Failed", "initContainerStatuses": [{"name": "a", "state": {"terminated": {"exitCode": 2}}}]})"_json,
       false, kFailed, "PodFailed", "pod p was stopped: init container a exited with code 2"},
      {MainContainer("Pending", {{"waiting", {{"reason", "ErrImagePull"}, {"message", "not found"}}}}), false, kPending,
       "", "ErrImagePull: not found"},
      {R"({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]})"_json, false,
       kPending, "", "Unschedulable"},
  };
  for (const Case& test : cases) {
    SCOPED_TRACE(test.status.dump());
    Json json = {{"metadata", {{"namespace", "n"}, {"name", "p"}, {"uid", "u"}}}, {"status", test.status}};
    if (test.deleting) json["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z";
    const Pod pod = ParsePod(json);
    const PodVerdict verdict = JudgePod("p", &pod);
    EXPECT_EQ(verdict.state, test.state);
    EXPECT_EQ(verdict.reason, test.reason);
    EXPECT_EQ(verdict.message, test.message);
  }
}

}  // namespace
}  // namespace datax::k8s
