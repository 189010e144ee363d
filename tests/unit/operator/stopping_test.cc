#include "operator/reconcile/stopping.h"

#include "tests/unit/operator/simulated_job.h"

namespace datax::k8s {
namespace {

TEST_F(ReconcileTest, StopsTheRunnersBeforeTheCoordinatorCleansUp) {
  ReachRunning();
  Exit(Runner(1), {Fatal("disk full"), {.records_written = 3}});
  Pass();
  EXPECT_EQ(status().phase, Phase::kStopping);
  EXPECT_EQ(Actions<StopPod>().at(0).pod.uid, Runner(0).ref.uid);
  EXPECT_TRUE(Actions<AskCoordinator>().empty());

  Exit(Runner(0), {Cancelled(), {.records_written = 4}});
  Pass();
  EXPECT_EQ(status().groups[0].pod.state, PodState::kStopped);
  EXPECT_EQ(AskedStep().kind, StepKind::kFail);
  EXPECT_EQ(AskedStep().reason, "task group 1: disk full");
  EXPECT_EQ(AskedStep().totals.records_written, 7);
  EXPECT_EQ(status().phase, Phase::kStopping);

  Exit(Coordinator(), {Fatal("a later error"), {.records_written = 8}});
  Pass();
  EXPECT_EQ(status().phase, Phase::kFailed);
  EXPECT_EQ(status().message, "task group 1: disk full");
  EXPECT_EQ(status().Totals().records_written, 8) << "the coordinator has asked the target";
}

TEST_F(ReconcileTest, DropsTheUncommittedRowsOfAFailedJobFromItsTotals) {
  ReachRunning();
  ScrapeAll(Counters{.records_written = 5});
  Exit(Coordinator(), {Fatal("the ledger is gone")});
  Pass();
  EXPECT_EQ(status().Totals().records_written, 0);
}

TEST_F(ReconcileTest, SignalsACoordinatorThatRefusesTheOperator) {
  ReachPreparing();
  Answer("wrong token", StepAnswer::Kind::kRefused);
  EXPECT_EQ(status().failure.value().reason, "CoordinatorRefused");
  Answer("wrong token", StepAnswer::Kind::kRefused);
  EXPECT_EQ(Actions<StopPod>().at(0).pod.uid, Coordinator().ref.uid);
}

TEST_F(ReconcileTest, GivesUpOnAPodThatNeverEnds) {
  ReachRunning();
  Exit(Runner(0), {Fatal("disk full")});
  Runner(1).told_to_stop = true;
  Pass();
  EXPECT_TRUE(Actions<StopPod>().empty());
  EXPECT_EQ(last.wake_at, now + kStopTimeout);

  now += kStopTimeout;
  Pass();
  EXPECT_EQ(status().phase, Phase::kFailed);
  now = last.wake_at.value();
  Pass();
  EXPECT_EQ(Actions<StopPod>().at(0).pod.uid, Coordinator().ref.uid);
}

TEST_F(ReconcileTest, StopsASidecarThatOutlivesTheJob) {
  ReachRunning();
  FinishRunners(1);
  Runner(0).phase = PodPhase::kRunning;
  Close();
  Answer("");
  ASSERT_EQ(status().phase, Phase::kComplete);
  EXPECT_TRUE(Actions<StopPod>().empty());

  Exit(Coordinator(), {});
  now = last.wake_at.value();
  Pass();
  ASSERT_EQ(last.actions.size(), 1);
  EXPECT_EQ(Actions<StopPod>().at(0).pod.uid, Runner(0).ref.uid);
}

}  // namespace
}  // namespace datax::k8s
