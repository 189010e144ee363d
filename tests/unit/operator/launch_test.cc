#include "tests/unit/operator/simulated_job.h"

namespace datax::k8s {
namespace {

TEST_F(ReconcileTest, ReleasesAPodOnlyWithAStatusThatRecordsIt) {
  Pass();
  EXPECT_EQ(Actions<CreateCoordinator>().size(), 1);
  EXPECT_TRUE(Actions<ReleasePod>().empty());

  const std::string uid = AddGatedPod(CoordinatorPodName(job.ref)).ref.uid;
  Pass();
  EXPECT_TRUE(Actions<CreateCoordinator>().empty());
  EXPECT_EQ(Actions<ReleasePod>().at(0).pod.uid, uid);
  EXPECT_EQ(status().coordinator.uid, uid);

  Pass();
  EXPECT_EQ(Actions<ReleasePod>().size(), 1) << "the operator may have died before it removed the gate";
}

TEST_F(ReconcileTest, CreatesAgainAPodThatWasDeletedBeforeItWasRecorded) {
  ReachPreparing();
  StoreTwoGroups();
  AddGatedPod(status().groups[0].pod.name).deleting = true;
  Pass();
  EXPECT_EQ(status().phase, Phase::kRunning);
  EXPECT_EQ(Actions<CreateRunner>().size(), 2);
}

TEST_F(ReconcileTest, AdoptsThePodsOfAnOperatorThatDiedBeforeItRecordedThem) {
  ReachPreparing();
  StoreTwoGroups();
  for (const CreateRunner& action : Actions<CreateRunner>()) AddGatedPod(action.group.pod.name);
  seen = {};
  Pass();
  EXPECT_EQ(status().phase, Phase::kRunning);
  EXPECT_EQ(Actions<ReleasePod>().size(), 2);
  EXPECT_TRUE(Actions<CreateRunner>().empty());
}

TEST_F(ReconcileTest, NeverReleasesThePodThatAStaleCacheHasMadeTwice) {
  ReachRunning();
  Remove(Runner(0));
  // As a pass over an old copy of the job would make it.
  const std::string twin = AddGatedPod(status().groups[0].pod.name).ref.uid;
  Pass();
  EXPECT_TRUE(Actions<ReleasePod>().empty());
  EXPECT_EQ(Actions<DeletePod>().at(0).pod.uid, twin);
}

TEST_F(ReconcileTest, LeavesNewerPodsAloneWhenItsCopyOfTheJobIsStale) {
  ReachPreparing();
  const JobStatus stale = status();
  StartTwoRunners();
  job.status = stale;
  seen = {};
  Pass();
  EXPECT_TRUE(Actions<StopPod>().empty() && Actions<DeletePod>().empty());
}

TEST_F(ReconcileTest, KeepsTheResultOfARunnerThatIsDeletedAfterItSucceeded) {
  ReachRunning();
  Exit(Runner(0), {.counters = {.records_written = 9}});
  Pass();
  Remove(Runner(0));
  Pass();
  EXPECT_EQ(status().phase, Phase::kRunning);
  EXPECT_EQ(status().Totals().records_written, 9);
  EXPECT_TRUE(Actions<CreateRunner>().empty());
}

TEST_F(ReconcileTest, ShowsARefusalAndFailsOnlyIfItIsPermanent) {
  seen.refusal = {"exceeded quota", false};
  Pass();
  EXPECT_EQ(status().message, "exceeded quota");
  EXPECT_EQ(Events(), std::vector<std::string>{"FailedCreate"});
  EXPECT_EQ(Actions<CreateCoordinator>().size(), 1);

  seen.refusal = {"unknown field", true};
  Pass();
  EXPECT_EQ(status().phase, Phase::kFailed);
  EXPECT_EQ(status().message, "unknown field");
}

TEST_F(ReconcileTest, KeepsTheStatusOfTheLargestJobUnderAMegabyte) {
  job.ref.name = std::string(253, 'n');
  ReachPreparing();
  seen.stored_plan.emplace();
  Counters large;
  for (const CounterField& field : kCounterFields) large.*field.member = 999'999'999'999;
  for (int id = 0; id < kMaxChannels; ++id) {
    const std::string name = RunnerPodName(job.ref, 0, id);
    seen.stored_plan->groups.push_back(
        {.id = id, .pod = {.name = name, .attempt = 99, .failures = 99}, .totals = large});
    AddGatedPod(name).trouble = std::string(10'000, 'x');
  }
  Pass();
  Pass();
  EXPECT_FALSE(status().groups.back().pod.message.empty());
  EXPECT_LT(FormatStatus(status(), 1).dump().size(), 1'000'000);
}

}  // namespace
}  // namespace datax::k8s
