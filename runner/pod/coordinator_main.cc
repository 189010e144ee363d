#include <atomic>

#include "core/base/log.h"
#include "core/cluster/pod_layout.h"
#include "core/cluster/step.h"
#include "runner/engine/job_steps.h"
#include "runner/pod/pod_files.h"
#include "runner/pod/pod_main.h"
#include "runner/pod/pod_metrics.h"
#include "runner/pod/pod_server.h"
#include "runner/pod/step_mailbox.h"

namespace datax {
namespace {

class Coordinator {
 public:
  Coordinator(const JobBundle& bundle, const std::stop_token& stop)
      : plugins_(ResolveJob(bundle)),
        steps_(plugins_, bundle.run_id, stop),
        stop_(stop),
        mailbox_(stage_count()),
        server_(std::to_string(kPodPort), [this] { return RenderCoordinatorMetrics(steps_done_); }) {
    // A dry run changes nothing, and the steps below would.
    if (plugins_.job().dry_run) throw Fatal("job.setting.dryRun is not for a DataXJob; use `datax check`");
    server_.AddProtected(kStepPath, bundle.token_digest, [this](std::string_view body) {
      std::optional<std::string> result = mailbox_.Ask(DecodeStep(body), kStepWait);
      return result ? PodServer::Reply{kStepDone, std::move(*result)} : PodServer::Reply{kStepRunning};
    });
  }
  ~Coordinator() { mailbox_.Close(); }

  // Returns the job's totals once it is finished. Otherwise cleans up, tells the hooks and throws.
  Counters Run() {
    Step step;
    try {
      while (step.kind != StepKind::kFinish) {
        step = mailbox_.Take(stop_);
        mailbox_.Complete(Perform(step));
        // A closed stage's totals are in steps_ now.
        step.totals = {};
        ++steps_done_;
      }
    } catch (const std::exception& error) {
      steps_.Fail(error.what(), step.totals);
      throw;
    }
    LogInfo("the job is complete");
    return steps_.totals();
  }

 private:
  int stage_count() const { return static_cast<int>(plugins_.stages().size()); }

  std::string Perform(const Step& step) {
    const auto stage = static_cast<size_t>(step.stage);
    switch (step.kind) {
      case StepKind::kBegin:
        steps_.Begin();
        return EncodeJobOutline({stage_count(), plugins_.job().speed, plugins_.job().error_limit});
      case StepKind::kOpen: return EncodeSlices(steps_.Open(stage, step.channels));
      case StepKind::kClose: steps_.Close(stage, step.totals); break;
      case StepKind::kFinish: steps_.Finish(); break;
      case StepKind::kFail: throw Fatal("{}", step.reason);
    }
    return {};
  }

  const JobPlugins plugins_;
  JobSteps steps_;
  std::stop_token stop_;
  StepMailbox mailbox_;
  std::atomic<int> steps_done_ = 0;
  PodServer server_;
};

}  // namespace

int RunCoordinator(const std::stop_token& stop) {
  return RunAndReport([&](Counters& totals) { totals = Coordinator(ReadJobBundle(), stop).Run(); });
}

}  // namespace datax
