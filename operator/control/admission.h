#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "operator/model/datax_job.h"

namespace datax::k8s {

// Whether a job with this status counts against the cap.
bool HoldsSlot(const JobStatus& status);

// The job's place in the queue: the resourceVersion at which it began to wait. Creation times would tie, being whole
// seconds.
int64_t QueueTicket(const DataXJob& job);

// Caps the jobs that run at once, and starts the others in the order of their tickets. It is rebuilt from the jobs'
// statuses. A slot that it has granted stays taken until the cache shows what came of it. Thread-safe.
class Admission {
 public:
  // `wake` is told of each job that is granted a slot.
  Admission(size_t slots, std::function<void(const std::string&)> wake) : slots_(slots), wake_(std::move(wake)) {}

  // These two pass on each change in the cache.
  void Put(const DataXJob& job);
  void Remove(const std::string& uid);

  // Call once every job has been Put. Nothing is granted before.
  void Open();

  bool MayStart(const std::string& uid) const;

 private:
  void Erase(const std::string& uid);
  void Grant();

  const size_t slots_;
  const std::function<void(const std::string&)> wake_;
  mutable std::mutex mutex_;
  bool open_ = false;
  // A job is in at most one of these three.
  std::set<std::string> holding_;
  std::set<std::string> granted_;
  std::set<std::pair<int64_t, std::string>> waiting_;
  std::map<std::string, int64_t> tickets_;
};

}  // namespace datax::k8s
