#pragma once

#include "operator/reconcile/pass.h"

namespace datax::k8s {

inline constexpr std::chrono::seconds kScrapeInterval{2};

// Takes the running groups' totals from the latest scrape, and asks for the next one when it is due.
void FollowRunners(Pass& pass);

}  // namespace datax::k8s
