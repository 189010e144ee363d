#pragma once

#include <functional>

#include "core/cluster/assignment.h"
#include "core/cluster/job_bundle.h"
#include "core/job/job.h"
#include "core/plan/counters.h"

namespace datax {

JobBundle ReadJobBundle();
Assignment ReadAssignment();

// Fills in the job's variables, and registers for redaction those that came from a Secret.
Job ResolveJob(const JobBundle& bundle);

// Runs `work`, leaves the PodReport for what it counted and what it threw, and returns the exit code.
int RunAndReport(const std::function<void(Counters&)>& work);

}  // namespace datax
