#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "core/base/strings.h"
#include "core/cluster/job_bundle.h"
#include "core/cluster/pod_layout.h"
#include "operator/base/crypto.h"
#include "operator/builders/config_maps.h"
#include "operator/builders/pods.h"
#include "operator/model/names.h"

namespace datax::k8s {
namespace {

DataXJob JobWith(const Json& spec) { return {.ref = {"shop", "orders", "1-2"}, .spec = std::make_shared<Json>(spec)}; }

TEST(NamesTest, AreDistinctDnsLabelsHoweverLongTheJobsName) {
  std::set<std::string> names;
  const std::string start = std::string(40, 'a') + std::string(".b") + std::string(200, 'c');
  for (const ObjectRef& job : {ObjectRef{"n", start + "1", "uid1"}, {"n", start + "2", "uid2"}}) {
    for (const std::string& name :
         {JobLabelValue(job), JobConfigMapName(job), CoordinatorPodName(job), CoordinatorPodName(job, 1),
          RunnerPodName(job, 99, 1023), RunnerPodName(job, 99, 1023, 999), PlanConfigMapName(job, 99, 1023, 0, 12),
          PlanConfigMapName(job, 99, 1023, 999, 12)}) {
      EXPECT_LE(name.size(), 63);
      EXPECT_FALSE(Contains(name, ".")) << name;
      EXPECT_TRUE(names.insert(name).second) << name;
    }
  }
  EXPECT_EQ(JobLabelValue({"n", "orders.v2", "uid"}), "orders.v2");
  EXPECT_NE(CoordinatorPodName({"n", "orders", "old"}), CoordinatorPodName({"n", "orders", "new"}));
}

TEST(PodBuilderTest, MergesTheTemplateOverDefaultsAndUnderWhatTheOperatorNeeds) {
  const DataXJob job = JobWith(R"({"podTemplate": {
    "metadata": {"labels": {"team": "data", "datax.io/job": "other"}},
    "spec": {
      "restartPolicy": "Always", "nodeSelector": {"disk": "ssd"}, "securityContext": {"runAsUser": 7},
      "volumes": [{"name": "scratch"}],
      "containers": [
        {"name": "proxy", "image": "proxy"},
        {"name": "datax", "args": ["run"], "resources": {"limits": {"memory": "1Gi"}},
         "volumeMounts": [{"name": "scratch", "mountPath": "/tmp"}]}]}}})"_json);
  const std::vector<std::pair<std::string, Json>> expected = {
      {"/metadata/labels/team", "data"},
      {"/metadata/labels/datax.io~1job", "orders"},
      {"/metadata/ownerReferences/0/uid", "1-2"},
      {"/spec/restartPolicy", "Never"},
      {"/spec/automountServiceAccountToken", false},
      {"/spec/schedulingGates/0/name", kLaunchGate},
      {"/spec/nodeSelector/disk", "ssd"},
      {"/spec/securityContext/runAsUser", 7},
      {"/spec/securityContext/runAsNonRoot", true},
      {"/spec/volumes/0/name", "scratch"},
      {"/spec/containers/0/image", "ours"},
      {"/spec/containers/0/resources", R"({"limits": {"memory": "1Gi"}})"_json},
      {"/spec/containers/1/image", "proxy"},
  };
  const JobStatus status{.plan = PlanStatus()};
  const Json coordinator = BuildCoordinatorPod(job, status, {"ours"});
  const Json runner = BuildRunnerPod(job, status, {.id = 3, .plan_parts = 2}, {"ours"});
  for (const Json& pod : {coordinator, runner}) {
    for (const auto& [path, value] : expected) EXPECT_EQ(pod.at(Json::json_pointer(path)), value) << path;
    EXPECT_EQ(pod["spec"]["volumes"].size(), 2) << "the template's /tmp replaces ours";
  }
  EXPECT_EQ(coordinator["spec"]["containers"][0]["args"], Json::array({"coordinator"}));
  EXPECT_EQ(runner["metadata"]["labels"]["datax.io/task-group"], "3");
  EXPECT_EQ(runner["spec"]["volumes"][1]["projected"]["sources"].size(), 3);
}

TEST(JobConfigMapTest, HoldsLiteralParamsAndNeitherSecretsNorTheToken) {
  const DataXJob job = JobWith(R"json({"job": {"password": "${B}"}, "params": [
    {"name": "A", "value": "$(HOME)"},
    {"name": "B", "valueFrom": {"secretKeyRef": {"name": "shop", "key": "password"}}}]})json"_json);
  const Json config_map = BuildJobConfigMap(job, "the-token");
  EXPECT_FALSE(Contains(config_map.dump(), "the-token"));

  const JobBundle bundle = DecodeJobBundle(config_map["data"][kJobBundleFile].get<std::string>());
  EXPECT_EQ(*bundle.document, R"({"job": {"password": "${B}"}})"_json);
  EXPECT_EQ(bundle.params.at(0).value, "$(HOME)");
  EXPECT_TRUE(bundle.params.at(1).secret);
  const Json environment = BuildCoordinatorPod(job, {}, {})["spec"]["containers"][0]["env"];
  ASSERT_EQ(environment.size(), 2);
  EXPECT_EQ(environment[1]["name"], kPodNameVariable);
  EXPECT_EQ(environment[0]["name"], bundle.params[1].variable);
}

TEST(PlanConfigMapsTest, HoldAHundredThousandTasksInPartsUnderTheLimit) {
  Assignment assignment{.stage = 1, .job_channels = 5, .group = {.id = 2, .channels = 5}};
  for (int id = 0; id < 100'000; ++id) {
    assignment.group.tasks.push_back({.id = id, .reader = {.label = "id < " + Sha256(std::to_string(id)).substr(40)}});
  }
  const std::vector<Json> parts = BuildPlanConfigMaps({"shop", "orders", "1-2"}, 0, assignment);
  ASSERT_GT(parts.size(), 1);
  std::string bytes;
  for (size_t part = 0; part < parts.size(); ++part) {
    EXPECT_THROW(DecodeAssignment(bytes), Error) << "parts are missing";
    EXPECT_LT(parts[part].dump().size(), 1 << 20);
    bytes += DecodeBase64(parts[part]["binaryData"].at(AssignmentFile(part)).get<std::string>());
  }
  EXPECT_TRUE(DecodeAssignment(bytes) == assignment);
}

}  // namespace
}  // namespace datax::k8s
