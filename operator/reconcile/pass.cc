#include "operator/reconcile/pass.h"

#include <algorithm>

#include "core/base/utf8.h"
#include "operator/model/names.h"

namespace datax::k8s {

std::string Seat::Prefix() const { return group != nullptr ? fmt::format("task group {}: ", group->id) : ""; }

const Pod* Pass::Find(const PodRecord& record) const {
  const auto found = std::ranges::find_if(pods, [&](const Pod& pod) { return pod.ref.uid == record.uid; });
  return found == pods.end() ? nullptr : &*found;
}

const Pod* Pass::Predecessor(const Seat& seat) const {
  const auto found = std::ranges::find_if(pods, [&](const Pod& pod) {
    const bool same_seat =
        seat.group != nullptr ? pod.group == seat.group->id && pod.stage == status.stage : !pod.group;
    return same_seat && pod.attempt + 1 == seat.record.attempt;
  });
  return found == pods.end() ? nullptr : &*found;
}

std::vector<Seat> Pass::Seats() {
  std::vector<Seat> seats{{status.coordinator}};
  for (GroupStatus& group : status.groups) seats.push_back({group.pod, &group});
  return seats;
}

void Pass::WakeAt(Time time) { wake_at = std::min(time, wake_at.value_or(time)); }

bool Pass::Reached(Time time) {
  if (now < time) WakeAt(time);
  return now >= time;
}

void Pass::Tell(RecordEvent event) {
  // A lost node can take hundreds of a job's pods at once.
  constexpr int kMaxEventsInPass = 8;
  constexpr size_t kMaxEventBytes = 1000;
  const auto is_event = [](const Action& action) { return std::holds_alternative<RecordEvent>(action); };
  if (!failing() && std::ranges::count_if(actions, is_event) >= kMaxEventsInPass) return;
  event.message = Shorten(event.message, kMaxEventBytes);
  actions.emplace_back(std::move(event));
}

void Pass::Vacate(const Seat& seat) const {
  const int attempt = seat.record.attempt + 1;
  seat.record = {.name = seat.group != nullptr ? RunnerPodName(job, status.stage, seat.group->id, attempt)
                                               : CoordinatorPodName(job, attempt),
                 .attempt = attempt,
                 .failures = seat.record.failures,
                 .since = now};
}

void Pass::Fail(std::string_view reason, std::string_view message) {
  constexpr size_t kMaxFailureBytes = 2048;
  if (failing()) return;
  status.interrupted = status.reached();
  status.failure = {std::string(reason), Shorten(message, kMaxFailureBytes), now};
  status.phase = Phase::kStopping;
  Tell({true, status.failure->reason, "the job has failed: " + status.failure->message});
}

void Pass::End(Phase phase) {
  status.phase = phase;
  status.completion_time = now;
}

std::string Shorten(std::string_view text, size_t max_bytes) {
  const std::string_view kept = text.substr(0, ValidUtf8Prefix(text.substr(0, max_bytes)));
  return std::string(kept) + (kept.size() < text.size() ? "..." : "");
}

}  // namespace datax::k8s
