#include "runner/cli/job_check.h"

#include "core/base/strings.h"
#include "runner/engine/job_steps.h"

namespace datax {

void CheckJob(const JobPlugins& plugins, bool offline, const std::stop_token& stop) {
  JobSteps steps(plugins, RandomHex(16), stop);
  for (size_t stage = 0; !offline && stage < plugins.stages().size(); ++stage) steps.Check(stage);
}

}  // namespace datax
