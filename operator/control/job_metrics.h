#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "operator/model/datax_job.h"

namespace datax::k8s {

// The series of single jobs, made from their statuses, so that totals outlive the pods. Thread-safe.
class JobMetrics {
 public:
  // These bound the number of series, however many jobs there are.
  static constexpr size_t kMaxJobs = 500;
  static constexpr size_t kMaxGroups = 2000;
  static constexpr std::chrono::hours kShownAfterEnd{1};
  // A job can be deleted the moment that it ends, before any scrape.
  static constexpr std::chrono::minutes kShownAfterDeletion{5};

  void NoteFinished(DataXJob job);

  // Prometheus' text format. `jobs` are all that exist.
  std::string Render(std::vector<std::shared_ptr<const DataXJob>> jobs, Time now) const;

 private:
  mutable std::mutex mutex_;
  // The latest first.
  std::deque<std::shared_ptr<const DataXJob>> finished_;
};

}  // namespace datax::k8s
