#pragma once

#include <stop_token>

#include "runner/engine/job_plugins.h"

namespace datax {

// Throws unless the job is ready to run. Changes nothing and, if `offline`, connects to nothing.
void CheckJob(const JobPlugins& plugins, bool offline, const std::stop_token& stop);

}  // namespace datax
