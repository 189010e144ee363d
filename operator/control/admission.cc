#include "operator/control/admission.h"

#include "operator/reconcile/reconcile.h"

namespace datax::k8s {

bool HoldsSlot(const JobStatus& status) {
  return status.start_time && !status.finished() && status.phase != Phase::kSuspended;
}

int64_t QueueTicket(const DataXJob& job) {
  return job.queue_ticket ? *job.queue_ticket : std::stoll(job.resource_version);
}

void Admission::Put(const DataXJob& job) {
  const std::string& uid = job.ref.uid;
  const bool holds = HoldsSlot(job.status);
  // Asking the reconciler keeps the rules for when a job starts or resumes in one place.
  const bool waits = !holds && HoldsSlot(Reconcile(job, {}, {}, Time::clock::now()).status);
  const std::lock_guard lock(mutex_);
  if (waits && granted_.contains(uid)) return;
  Erase(uid);
  if (holds) holding_.insert(uid);
  if (waits) waiting_.emplace(tickets_[uid] = QueueTicket(job), uid);
  Grant();
}

void Admission::Remove(const std::string& uid) {
  const std::lock_guard lock(mutex_);
  Erase(uid);
  Grant();
}

void Admission::Open() {
  const std::lock_guard lock(mutex_);
  open_ = true;
  Grant();
}

bool Admission::MayStart(const std::string& uid) const {
  const std::lock_guard lock(mutex_);
  return granted_.contains(uid);
}

void Admission::Erase(const std::string& uid) {
  holding_.erase(uid);
  granted_.erase(uid);
  if (const auto ticket = tickets_.extract(uid)) waiting_.erase({ticket.mapped(), uid});
}

void Admission::Grant() {
  while (open_ && !waiting_.empty() && holding_.size() + granted_.size() < slots_) {
    const std::string uid = waiting_.begin()->second;
    Erase(uid);
    granted_.insert(uid);
    wake_(uid);
  }
}

}  // namespace datax::k8s
