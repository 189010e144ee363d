#pragma once

#include "operator/reconcile/pass.h"

namespace datax::k8s {

// Sets the status' speed, reason and message, which are for people and decide nothing. A new reason makes an Event.
void Summarize(Pass& pass);

}  // namespace datax::k8s
