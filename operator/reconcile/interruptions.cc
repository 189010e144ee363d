#include "operator/reconcile/interruptions.h"

#include <algorithm>
#include <utility>

namespace datax::k8s {
namespace {

void VacateUnfinished(Pass& pass) {
  for (const Seat& seat : pass.Seats()) {
    const auto has_name = [&](const Pod& pod) { return pod.ref.name == seat.record.name; };
    const bool untouched = !seat.record.ended() && seat.record.uid.empty() && std::ranges::none_of(pass.pods, has_name);
    if (seat.record.state != PodState::kSucceeded && !untouched) pass.Vacate(seat);
  }
}

}  // namespace

void ResumeIfAsked(Pass& pass) {
  JobStatus& status = pass.status;
  // A request that comes while the pods are being stopped waits for that.
  if (status.phase == Phase::kStopping || pass.policy.resume <= status.observed_resume) return;
  status.observed_resume = pass.policy.resume;
  if (status.phase != Phase::kFailed) return;
  if (!status.CanReplay()) {
    return pass.Tell({true, "CannotResume", "the target keeps no record of finished tasks, so rows could be repeated"});
  }
  VacateUnfinished(pass);
  for (const Seat& seat : pass.Seats()) {
    seat.record.failures = 0;
    if (seat.record.since) seat.record.since = pass.now;
  }
  status.phase = status.interrupted;
  status.failure.reset();
  status.completion_time.reset();
  status.resume_time = pass.now;
  if (status.phase != Phase::kFinishing) status.final_totals.reset();
  pass.Tell({false, "Resumed", "the job goes on from where it failed"});
}

void FollowSuspend(Pass& pass) {
  JobStatus& status = pass.status;
  if (pass.failing() || pass.policy.suspend == (status.phase == Phase::kSuspended)) return;
  if (pass.policy.suspend) {
    if (!status.CanReplay() || status.phase == Phase::kFinishing) return;
    VacateUnfinished(pass);
    status.interrupted = std::exchange(status.phase, Phase::kSuspended);
    pass.Tell({false, "Suspended", "the job's pods are stopped, and its finished tasks stay finished"});
  } else {
    status.phase = status.interrupted;
    pass.Tell({false, "Resumed", "the job goes on from where it was suspended"});
  }
  status.suspension_time = pass.now;
}

void EnforceDeadline(Pass& pass) {
  const JobStatus& status = pass.status;
  const auto& deadline = pass.policy.active_deadline;
  if (!deadline || pass.failing() || status.finished() || status.phase == Phase::kSuspended) return;
  // The hooks may already have been told of success.
  if (status.phase == Phase::kFinishing) return;
  const Time active_since = std::max({status.start_time, status.suspension_time, status.resume_time}).value();
  if (pass.Reached(active_since + *deadline)) {
    pass.Fail("DeadlineExceeded",
              fmt::format("the job has not ended within the {} s of activeDeadlineSeconds", deadline->count()));
  }
}

void Expire(Pass& pass) {
  const auto& ttl = pass.policy.ttl_after_finished;
  if (ttl && pass.Reached(pass.status.completion_time.value() + *ttl)) pass.actions.emplace_back(DeleteJob{});
}

}  // namespace datax::k8s
