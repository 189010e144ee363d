#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/cluster/pod_report.h"
#include "operator/model/names.h"
#include "operator/reconcile/reconcile.h"

namespace datax::k8s {

// The inputs of Reconcile, with a clock that moves only when told. A test plays the parts of the pods.
class SimulatedJob {
 public:
  DataXJob job{.ref = {"shop", "orders", "11-22"}, .generation = 1};
  std::vector<Pod> pods;
  Observations seen;
  Time now = ParseTime("2030-01-01T00:00:00Z");
  Decision last;
  // Whether the target records finished tasks.
  bool recorded = true;

  const JobStatus& status() const { return job.status; }

  // The status goes through JSON, as if each pass were made by a new operator.
  void Pass() {
    last = Reconcile(job, pods, seen, now);
    job.status = ParseStatus(FormatStatus(last.status, job.generation));
  }

  template <typename Kind>
  std::vector<Kind> Actions() const {
    std::vector<Kind> found;
    for (const Action& action : last.actions) {
      if (const auto* wanted = std::get_if<Kind>(&action)) found.push_back(*wanted);
    }
    return found;
  }

  // Throws unless the last pass asked for one.
  Step AskedStep() const { return Actions<AskCoordinator>().at(0).step; }

  void Answer(std::string text, StepAnswer::Kind kind = StepAnswer::Kind::kDone) {
    seen.answer = {AskedStep(), kind, std::make_shared<const std::string>(std::move(text)), now, now};
    Pass();
  }

  // With the labels of the record that has this name.
  Pod& AddGatedPod(const std::string& name) {
    Pod pod{.ref = {"shop", name, "uid-" + std::to_string(++pods_made_)},
            .stage = status().stage,
            .attempt = status().coordinator.attempt,
            .gated = true};
    for (const GroupStatus& group : status().groups) {
      if (group.pod.name != name) continue;
      pod.group = group.id;
      pod.attempt = group.pod.attempt;
    }
    return pods.emplace_back(std::move(pod));
  }

  // The reasons of the last pass' Events.
  std::vector<std::string> Events() const {
    std::vector<std::string> reasons;
    for (const RecordEvent& event : Actions<RecordEvent>()) reasons.push_back(event.reason);
    return reasons;
  }

  void Wait(Time::duration time) {
    now += time;
    Pass();
  }

  // One round, in which each runner gives `answer`.
  void ScrapeAll(const std::optional<Counters>& answer) {
    Scrape round{.time = now};
    for (const GroupStatus& group : status().groups) round.Add(group.pod.uid, answer, seen.latest_scrape);
    seen.previous_scrape = std::exchange(seen.latest_scrape, round);
    Pass();
  }

  void StartPod(const PodRecord& record) {
    Start(AddGatedPod(record.name));
    Pass();
  }

  Pod& PodNamed(const std::string& name) {
    return pods.at(std::ranges::find(pods, name, [](const Pod& pod) { return pod.ref.name; }) - pods.begin());
  }
  Pod& Coordinator() { return PodNamed(status().coordinator.name); }
  Pod& Runner(int group) { return PodNamed(status().groups.at(group).pod.name); }

  void Remove(const Pod& pod) { pods.erase(pods.begin() + (&pod - pods.data())); }

  static void Start(Pod& pod) {
    pod.gated = false;
    pod.running = true;
    pod.phase = PodPhase::kRunning;
    pod.ip = "ip-of-" + pod.ref.uid;
  }

  static void Exit(Pod& pod, const PodReport& report) {
    pod.running = false;
    pod.phase = PodPhase::kEnded;
    pod.exit = {report.error ? 1 : 0, "", EncodePodReport(report)};
  }

  void ReachPreparing(const JobOutline& outline = {.stages = 1, .speed = {.channels = 10}}) {
    Pass();
    Start(AddGatedPod(CoordinatorPodName(job.ref)));
    Pass();
    Answer(EncodeJobOutline(outline));
  }

  // Two groups of weight 100, with no pods yet.
  void StoreTwoGroups() {
    const int author = status().coordinator.attempt;
    seen.stored_plan = {status().stage, {author, author, recorded}};
    for (const int id : {0, 1}) {
      seen.stored_plan->groups.push_back(
          {.id = id, .tasks = 4, .weight = 100, .pod = {.name = RunnerPodName(job.ref, status().stage, id)}});
    }
    Pass();
  }

  void StartTwoRunners() {
    StoreTwoGroups();
    for (const GroupStatus& group : status().groups) Start(AddGatedPod(group.pod.name));
    Pass();
  }

  void ReachRunning() {
    ReachPreparing();
    StartTwoRunners();
  }

  void FinishRunners(int64_t rows_each) {
    for (const int id : {0, 1}) Exit(Runner(id), {.counters = {.records_written = rows_each, .work_done = 100}});
    Pass();
  }

  void Close(int64_t rows = 0) { Answer(EncodeTotals({.records_written = rows})); }

 private:
  int pods_made_ = 0;
};

class ReconcileTest : public testing::Test, public SimulatedJob {};

}  // namespace datax::k8s
