#pragma once

#include <functional>

#include "core/cluster/assignment.h"
#include "core/cluster/job_bundle.h"
#include "core/plan/counters.h"
#include "runner/engine/job_plugins.h"

namespace datax {

JobBundle ReadJobBundle();
Assignment ReadAssignment();

// Fills in the job's variables, and registers for redaction those that came from a Secret.
Job ResolveJob(const JobBundle& bundle);

// Throws if a ConfigMap or a Secret has been edited so that this is another job than the one that began.
void ExpectSameJob(const JobPlugins& plugins);

// Empty if the variable is not set.
std::string PodVariable(const char* name);

// Runs `work`, leaves the PodReport for what it counted and what it threw, and returns the exit code.
int RunAndReport(const std::function<void(Counters&)>& work);

}  // namespace datax
