#pragma once

#include "operator/reconcile/pass.h"

// What a job's owner asks for through its policy.
namespace datax::k8s {

// Takes a Failed job back to where it was, if spec.resume has been raised.
void ResumeIfAsked(Pass& pass);

// Moves the job into or out of Suspended. A stage that could not be taken up again is not interrupted.
void FollowSuspend(Pass& pass);

void EnforceDeadline(Pass& pass);

// Deletes a finished job whose time is up.
void Expire(Pass& pass);

}  // namespace datax::k8s
