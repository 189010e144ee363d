#include "operator/builders/pods.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/log.h"
#include "core/cluster/pod_layout.h"
#include "operator/builders/child_object.h"
#include "operator/builders/params.h"
#include "operator/model/names.h"
#include "operator/model/pod.h"

namespace datax::k8s {
namespace {

constexpr int kImageUser = 65532;
constexpr std::string_view kInputVolume = "datax-input";
constexpr std::string_view kScratchVolume = "datax-tmp";

Json DefaultPodSpec() {
  return {{"automountServiceAccountToken", false},
          {"enableServiceLinks", false},
          {"securityContext",
           {{"runAsNonRoot", true},
            {"runAsUser", kImageUser},
            {"runAsGroup", kImageUser},
            {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
}

Json DefaultContainer(const PodDefaults& defaults) {
  return {{"name", kMainContainer},
          {"image", defaults.image},
          {"imagePullPolicy", defaults.pull_policy},
          {"securityContext",
           {{"allowPrivilegeEscalation", false},
            {"readOnlyRootFilesystem", true},
            {"capabilities", {{"drop", Json::array({"ALL"})}}}}}};
}

// Leaves the main container first, where kubectl looks for it.
Json MergedSpec(const Json& template_spec, const PodDefaults& defaults) {
  Json spec = DefaultPodSpec();
  spec.merge_patch(template_spec);
  Json containers = Json::array({DefaultContainer(defaults)});
  for (const Json& container : spec["containers"]) {
    if (container.at("name").get<std::string>() == kMainContainer) {
      containers[0].merge_patch(container);
    } else {
      containers.push_back(container);
    }
  }
  spec["containers"] = std::move(containers);
  return spec;
}

void MountInput(Json& spec, const std::vector<std::string>& config_maps) {
  Json sources = Json::array();
  for (const std::string& name : config_maps) sources.push_back({{"configMap", {{"name", name}}}});
  spec["volumes"].push_back({{"name", kInputVolume}, {"projected", {{"sources", sources}}}});
  spec["containers"][0]["volumeMounts"].push_back(
      {{"name", kInputVolume}, {"mountPath", kPodInputFolder}, {"readOnly", true}});
}

// The root is read-only, and libraries expect to write to /tmp.
void MountScratch(Json& spec) {
  Json& mounts = spec["containers"][0]["volumeMounts"];
  const auto is_tmp = [](const Json& mount) { return mount.value("mountPath", "") == "/tmp"; };
  if (std::any_of(mounts.begin(), mounts.end(), is_tmp)) return;
  mounts.push_back({{"name", kScratchVolume}, {"mountPath", "/tmp"}});
  spec["volumes"].push_back({{"name", kScratchVolume}, {"emptyDir", Json::object()}});
}

Json BuildPod(const DataXJob& job, const std::string& name, std::string_view command,
              const std::vector<std::string>& config_maps, const PodDefaults& defaults) {
  Json pod = job.spec->value("podTemplate", Json::object());
  pod.merge_patch(ChildObject(job.ref, "Pod", name));
  Json& spec = pod["spec"] = MergedSpec(pod.value("spec", Json::object()), defaults);
  // A second run of the program would repeat rows.
  spec["restartPolicy"] = "Never";
  spec["schedulingGates"].push_back({{"name", kLaunchGate}});
  MountInput(spec, config_maps);
  MountScratch(spec);

  Json& container = spec["containers"][0];
  container.erase("restartPolicy");
  container.erase("restartPolicyRules");
  container["command"] = Json::array({"datax"});
  container["args"] = Json::array({command});
  container["terminationMessagePath"] = kPodReportPath;
  container["terminationMessagePolicy"] = "FallbackToLogsOnError";
  container["ports"].push_back({{"name", "metrics"}, {"containerPort", kPodPort}});
  if (defaults.json_logs) container["env"].push_back({{"name", kLogFormatVariable}, {"value", "json"}});
  for (const Json& variable : ParamEnvironment(*job.spec)) container["env"].push_back(variable);
  pod["metadata"]["labels"]["app.kubernetes.io/component"] = command;
  return pod;
}

}  // namespace

Json BuildCoordinatorPod(const DataXJob& job, const PodDefaults& defaults) {
  return BuildPod(job, CoordinatorPodName(job.ref), kCoordinatorCommand, {JobConfigMapName(job.ref)}, defaults);
}

Json BuildRunnerPod(const DataXJob& job, int stage, const GroupStatus& group, const PodDefaults& defaults) {
  std::vector<std::string> config_maps{JobConfigMapName(job.ref)};
  for (int part = 0; part < group.plan_parts; ++part) {
    config_maps.push_back(PlanConfigMapName(job.ref, stage, group.id, part));
  }
  Json pod = BuildPod(job, group.pod.name, kTaskGroupCommand, config_maps, defaults);
  pod["metadata"]["labels"][kStageLabel] = std::to_string(stage);
  pod["metadata"]["labels"][kTaskGroupLabel] = std::to_string(group.id);
  return pod;
}

Json ReleasePodPatch() {
  const Json removal = {{"name", kLaunchGate}, {"$patch", "delete"}};
  return {{"spec", {{"schedulingGates", Json::array({removal})}}}};
}

Json StopPodPatch() { return {{"spec", {{"activeDeadlineSeconds", kStopDeadlineSeconds}}}}; }

}  // namespace datax::k8s
