#include "operator/reconcile/progress.h"
#include "tests/unit/operator/simulated_job.h"

namespace datax::k8s {
namespace {

using namespace std::chrono_literals;

TEST_F(ReconcileTest, PlansTheSlicesWithTheChannelCountOfTheResolvedSpeed) {
  ReachPreparing({.stages = 1, .speed = {.job_rate = {.records = 700}, .channel_rate = {.records = 100}}});
  EXPECT_EQ(AskedStep().kind, StepKind::kOpen);
  EXPECT_EQ(AskedStep().channels, 7);

  Answer(EncodeSlices({std::vector<Slice>(20), std::vector<Slice>(20)}));
  const Plan plan = Actions<StorePlan>().at(0).plan;
  EXPECT_EQ(plan.groups.size(), 2);
  EXPECT_EQ(plan.channels(), 7);
  EXPECT_TRUE(Actions<CreateRunner>().empty()) << "the plan is not stored yet";
}

TEST_F(ReconcileTest, RunsEachStageInOrderAndTakesTheTargetsTotals) {
  ReachPreparing({.stages = 2});
  for (const int stage : {0, 1}) {
    EXPECT_EQ(std::pair(AskedStep().kind, AskedStep().stage), std::pair(StepKind::kOpen, stage));
    EXPECT_EQ(status().PercentDone(), stage * 50);
    StartTwoRunners();
    FinishRunners(10 + stage);
    EXPECT_EQ(std::pair(AskedStep().kind, AskedStep().stage), std::pair(StepKind::kClose, stage));
    EXPECT_EQ(AskedStep().totals.records_written, 2 * (10 + stage));
    EXPECT_EQ(AskedStep().closed_totals.records_written, 21 * stage);
    Close(21 + 21 * stage);
  }
  EXPECT_EQ(AskedStep().kind, StepKind::kFinish);
  now += 6s;
  Answer("");
  EXPECT_EQ(status().phase, Phase::kComplete);
  EXPECT_EQ(status().Totals().records_written, 42);
  EXPECT_EQ(status().rows_per_second, 7);
}

TEST_F(ReconcileTest, ClosesAStageThatHasNothingToRead) {
  ReachPreparing();
  seen.stored_plan = {.stage = 0};
  Pass();
  EXPECT_EQ(AskedStep().kind, StepKind::kClose);
}

TEST_F(ReconcileTest, CompletesFromTheReportWhenTheLastAnswerWasLost) {
  ReachRunning();
  FinishRunners(1);
  Close();
  seen = {};
  Exit(Coordinator(), {});
  Pass();
  EXPECT_EQ(status().phase, Phase::kComplete);
}

TEST_F(ReconcileTest, FailsOnAnAnswerThatCannotBePlanned) {
  for (const std::string& answer : {std::string("<html>"), EncodeSlices({std::vector<Slice>(2), {}})}) {
    SimulatedJob simulated;
    simulated.ReachPreparing();
    simulated.Answer(answer);
    EXPECT_EQ(simulated.status().failure.value().reason, "PlanFailed");
  }
}

TEST_F(ReconcileTest, WaitsBeforeAskingAnUnreachableCoordinatorAgain) {
  ReachPreparing();
  Answer("connection refused", StepAnswer::Kind::kUnreachable);
  EXPECT_TRUE(last.actions.empty());
  EXPECT_EQ(status().message, "cannot reach the coordinator: connection refused");
  now = last.wake_at.value();
  Pass();
  EXPECT_EQ(AskedStep().kind, StepKind::kOpen);
}

TEST_F(ReconcileTest, TakesProgressAndSpeedFromScrapes) {
  ReachRunning();
  EXPECT_EQ(Actions<ScrapeRunners>().at(0).targets.size(), 2);

  const std::string uid = Runner(0).ref.uid;
  seen.previous_scrape = {now - 2s, {{uid, {.records_written = 100}}}};
  seen.latest_scrape = {now, {{uid, {.records_written = 700, .work_done = 50}}}};
  Pass();
  EXPECT_EQ(status().PercentDone(), 25);
  EXPECT_EQ(status().rows_per_second, 300);
  EXPECT_TRUE(last.actions.empty());
  EXPECT_EQ(last.wake_at, now + kScrapeInterval);

  seen = {};
  Pass();
  EXPECT_EQ(status().Totals().records_written, 700) << "a restarted operator keeps the last totals";
}

TEST_F(ReconcileTest, AppliesTheErrorLimitToAllGroupsTogether) {
  struct Case {
    int64_t first, second;
    Phase phase;
  };
  for (const Case& test : {Case{5, 5, Phase::kRunning}, {6, 5, Phase::kStopping}, {11, 0, Phase::kRunning}}) {
    SimulatedJob simulated;
    simulated.ReachPreparing({.stages = 1, .error_limit = {.records = 10}});
    simulated.StartTwoRunners();
    simulated.seen.latest_scrape.counters = {{simulated.Runner(0).ref.uid, {.records_dirty = test.first}},
                                             {simulated.Runner(1).ref.uid, {.records_dirty = test.second}}};
    simulated.Pass();
    EXPECT_EQ(simulated.status().phase, test.phase) << test.first << " and " << test.second;
  }
}

TEST_F(ReconcileTest, MovesAConditionsTimeOnlyWhenItFlips) {
  ReachRunning();
  now += 1min;
  FinishRunners(1);
  Close();
  Answer("");
  const Json conditions = FormatStatus(status(), 1)["conditions"];
  EXPECT_EQ(conditions[0]["status"], "True");
  EXPECT_EQ(conditions[0]["lastTransitionTime"], "2030-01-01T00:01:00Z");
  EXPECT_EQ(conditions[1]["status"], "False");
  EXPECT_EQ(conditions[1]["lastTransitionTime"], "2030-01-01T00:00:00Z");
}

TEST_F(ReconcileTest, LeavesAJobThatIsBeingDeletedAlone) {
  ReachRunning();
  job.deleting = true;
  pods.clear();
  Pass();
  EXPECT_EQ(status().phase, Phase::kRunning);
  EXPECT_TRUE(last.actions.empty());
}

}  // namespace
}  // namespace datax::k8s
