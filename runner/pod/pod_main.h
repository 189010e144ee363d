#pragma once

#include <stop_token>

// The programs of a job's pods. Each reads what the operator has mounted, leaves a PodReport and returns an exit code.
namespace datax {

// Takes the job's halves through the steps that the operator asks for.
int RunCoordinator(const std::stop_token& stop);

// Runs the tasks of one group.
int RunTaskGroup(const std::stop_token& stop);

}  // namespace datax
