#include "core/base/log.h"
#include "core/base/strings.h"
#include "core/cluster/pod_layout.h"
#include "core/cluster/runner_metrics.h"
#include "runner/engine/stage_run.h"
#include "runner/pod/pod_files.h"
#include "runner/pod/pod_main.h"
#include "runner/pod/pod_metrics.h"
#include "runner/pod/pod_server.h"

namespace datax {

int RunTaskGroup(const std::stop_token& stop) {
  return RunAndReport([&](Counters& committed) {
    const JobBundle bundle = ReadJobBundle();
    const JobPlugins plugins(ResolveJob(bundle));
    ExpectSameJob(plugins);
    const auto [stage, job_channels, group] = ReadAssignment();
    LogInfo("task group {} of stage {}: {} tasks on {} channels", group.id, stage, group.tasks.size(), group.channels);

    StageRun run(plugins, bundle.run_id, static_cast<size_t>(stage), {group}, job_channels);
    RunnerMetrics metrics(RunnerIdentity(bundle.run_id, stage, group.id));
    const PodServer server(std::to_string(kPodPort), [&] { return metrics.Render(run.Totals()); });
    try {
      run.Run(stop);
    } catch (const std::exception&) {
      committed = run.Totals();
      throw;
    }
    committed = run.Totals();
    LogInfo("wrote {} rows", FormatCount(committed.records_written));
  });
}

}  // namespace datax
