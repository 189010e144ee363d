#pragma once

#include <string_view>

#include "core/base/json.h"

// A job that waits for its turn shows the phase Queued, laid over the status that it had. Reconcile never sees this.
namespace datax::k8s {

inline constexpr std::string_view kQueuedPhase = "Queued";

// `status` is as FormatStatus gives it. Lower tickets go first.
Json MarkQueued(Json status, int64_t generation, int64_t ticket);

// The status that MarkQueued was given; any other is returned as it is.
Json UnmarkQueued(Json status);

}  // namespace datax::k8s
