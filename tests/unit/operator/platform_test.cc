// The cap on running jobs, the lease, the metrics and the log format.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "operator/control/admission.h"
#include "operator/control/job_metrics.h"
#include "operator/control/operator_metrics.h"
#include "operator/kube/lease.h"
#include "operator/model/queued_status.h"

namespace datax::k8s {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

const Time kNoon = ParseTime("2030-01-01T12:00:00Z");

DataXJob NewJob(const std::string& name, int version = 1, const Json& status = Json::object()) {
  return ParseDataXJob({{"metadata",
                         {{"namespace", "shop"},
                          {"name", name},
                          {"uid", name},
                          {"resourceVersion", std::to_string(version)},
                          {"generation", 1},
                          {"creationTimestamp", FormatTime(kNoon)}}},
                        {"spec", {{"job", Json::object()}}},
                        {"status", status}});
}

DataXJob JobIn(Phase phase, const std::string& name, int64_t rows = 0) {
  DataXJob job = NewJob(name);
  job.status.phase = phase;
  job.status.start_time = kNoon;
  job.status.groups.push_back({.totals = {.records_written = rows}});
  if (job.status.finished()) job.status.completion_time = kNoon;
  if (phase == Phase::kFailed) job.status.failure = {"JobError", "text", kNoon};
  return job;
}

class AdmissionTest : public testing::Test {
 protected:
  Names woken;
  Admission admission{2, [this](const std::string& uid) { woken.push_back(uid); }};
};

TEST_F(AdmissionTest, ANewOperatorCountsWhatRunsAndKeepsTheOrder) {
  admission.Put(NewJob("new", 70));
  admission.Put(NewJob("second", 80, MarkQueued(Json::object(), 1, 10)));
  admission.Put(NewJob("first", 90, MarkQueued(Json::object(), 1, 9)));
  admission.Put(JobIn(Phase::kStopping, "running"));
  admission.Put(JobIn(Phase::kComplete, "done"));
  EXPECT_FALSE(admission.MayStart("new"));
  admission.Open();
  EXPECT_EQ(woken, Names{"first"});
  admission.Put(JobIn(Phase::kFailed, "running"));
  admission.Remove("first");
  EXPECT_EQ(woken, (Names{"first", "second", "new"}));
}

TEST_F(AdmissionTest, AGrantedSlotStaysTakenWhileTheCacheLags) {
  admission.Open();
  for (const int version : {1, 2, 3}) admission.Put(NewJob(std::to_string(version), version));
  admission.Put(NewJob("2", 4));
  EXPECT_TRUE(admission.MayStart("2"));
  admission.Put(JobIn(Phase::kPending, "1"));
  EXPECT_FALSE(admission.MayStart("3"));
  // A new listing can skip the whole run.
  admission.Put(JobIn(Phase::kComplete, "2"));
  EXPECT_EQ(woken, (Names{"1", "2", "3"}));
}

TEST_F(AdmissionTest, AJobThatIsBeingDeletedGivesUpItsPlace) {
  DataXJob job = NewJob("a");
  admission.Put(job);
  job.deleting = true;
  admission.Put(job);
  admission.Open();
  EXPECT_TRUE(woken.empty());
}

TEST_F(AdmissionTest, SuspendedAndFailedJobsQueueOnlyOnceResumed) {
  admission.Open();
  DataXJob suspended = JobIn(Phase::kSuspended, "suspended");
  suspended.policy.suspend = true;
  DataXJob failed = JobIn(Phase::kFailed, "failed");
  admission.Put(suspended);
  admission.Put(failed);
  EXPECT_TRUE(woken.empty());
  suspended.policy.suspend = false;
  failed.policy.resume = 1;
  admission.Put(failed);
  admission.Put(suspended);
  admission.Put(NewJob("new"));
  EXPECT_EQ(woken, (Names{"failed", "suspended"}));
}

TEST(QueuedStatusTest, HidesNothingFromTheReconciler) {
  const Json before = FormatStatus(JobIn(Phase::kFailed, "a", 7).status, 1);
  const Json queued = MarkQueued(before, 1, 42);
  EXPECT_EQ(queued["phase"], "Queued");
  const DataXJob job = NewJob("a", 50, queued);
  EXPECT_EQ(FormatStatus(job.status, 1), before);
  EXPECT_EQ(QueueTicket(job), 42);
}

TEST(LeaseTest, PassesOnlyWhenUnchangedForItsDurationByTheLocalClock) {
  const Clock::time_point start;
  LeaseCandidate leader("a", 15s);
  LeaseCandidate other("b", 3s);
  Json lease = leader.Claim(Json::object(), start, kNoon + 1500us).value();
  EXPECT_EQ(lease["spec"]["renewTime"], "2030-01-01T12:00:00.001500Z");
  EXPECT_FALSE(other.Claim(lease, start, kNoon + 24h)) << "its wall clock is a day ahead";
  lease = leader.Claim(lease, start + 10s, kNoon + 10s).value();
  EXPECT_FALSE(other.Claim(lease, start + 10s, kNoon));
  EXPECT_FALSE(other.Claim(lease, start + 24s, kNoon));
  lease = other.Claim(lease, start + 25s, kNoon).value();
  EXPECT_EQ(LeaseHolder(lease), "b");
  EXPECT_EQ(lease["spec"]["leaseTransitions"], 1);
  EXPECT_FALSE(leader.Claim(lease, start + 25s, kNoon));
  EXPECT_FALSE(leader.Release(lease));
}

TEST(LeaseTest, PassesAtOnceWhenReleasedOrToTheSameIdentity) {
  const Json lease = LeaseCandidate("a", 15s).Claim(Json::object(), {}, kNoon).value();
  EXPECT_TRUE(LeaseCandidate("a", 15s).Claim(lease, {}, kNoon));
  EXPECT_TRUE(LeaseCandidate("b", 15s).Claim(LeaseCandidate("a", 15s).Release(lease).value(), {}, kNoon));
}

std::shared_ptr<const DataXJob> Shared(DataXJob job) { return std::make_shared<const DataXJob>(std::move(job)); }

auto CountLines(const std::string& text, std::string_view start) {
  return std::ranges::count_if(Split(text, '\n'), [&](const std::string& line) { return line.starts_with(start); });
}

TEST(JobMetricsTest, FinalTotalsOutliveTheJobButYieldToItsNamesake) {
  const std::string series = R"(datax_job_records_written{job_name="a",job_namespace="shop"} )";
  JobMetrics metrics;
  const DataXJob done = JobIn(Phase::kComplete, "a", 7);
  metrics.NoteFinished(done);
  EXPECT_EQ(CountLines(metrics.Render({}, kNoon + 4min), series + "7"), 1);
  EXPECT_EQ(CountLines(metrics.Render({}, kNoon + 6min), series), 0);
  EXPECT_EQ(CountLines(metrics.Render({Shared(done)}, kNoon + 59min), series + "7"), 1);
  EXPECT_EQ(CountLines(metrics.Render({Shared(done)}, kNoon + 61min), series), 0);
  const std::string rerun = metrics.Render({Shared(JobIn(Phase::kRunning, "a", 2))}, kNoon);
  EXPECT_EQ(CountLines(rerun, series + "2"), 1);
  EXPECT_EQ(CountLines(rerun, "datax_job_info"), 1);
}

TEST(JobMetricsTest, SeriesAreBoundedAndFailuresComeFirst) {
  std::vector<std::shared_ptr<const DataXJob>> jobs;
  for (int number = 0; number < 600; ++number) {
    DataXJob job = JobIn(Phase::kRunning, std::to_string(number));
    for (int id = 1; id < 10; ++id) job.status.groups.push_back({.id = id});
    jobs.push_back(Shared(job));
  }
  jobs.push_back(Shared(JobIn(Phase::kFailed, "z")));
  const std::string text = JobMetrics().Render(jobs, kNoon);
  EXPECT_EQ(CountLines(text, "datax_job_info"), JobMetrics::kMaxJobs);
  EXPECT_EQ(CountLines(text, "datax_group_read_bytes"), JobMetrics::kMaxGroups);
  EXPECT_EQ(CountLines(text, "datax_operator_jobs_without_series 101"), 1);
  EXPECT_EQ(CountLines(text, R"(datax_job_info{job_name="z",job_namespace="shop",phase="Failed",reason="JobError")"),
            1);
}

TEST(OperatorMetricsTest, CountersOnlyRiseAndEachEndCountsOnce) {
  OperatorMetrics metrics;
  const std::array steps{NewJob("a"), JobIn(Phase::kRunning, "a", 10), JobIn(Phase::kRunning, "a", 4),
                         JobIn(Phase::kComplete, "a", 12), JobIn(Phase::kComplete, "a", 12)};
  for (size_t step = 1; step < steps.size(); ++step) metrics.CountChange(steps[step - 1], steps[step].status, kNoon);
  const std::string text = metrics.Render({Shared(NewJob("b", 2, MarkQueued(Json::object(), 1, 1)))}, 0, true);
  for (const char* line :
       {"datax_operator_records_written_total 18", R"(datax_operator_jobs_finished_total{phase="Complete"} 1)",
        R"(datax_operator_jobs_finished_total{phase="Failed"} 0)", R"(datax_operator_jobs{phase="Queued"} 1)",
        R"(datax_operator_jobs{phase="Pending"} 0)"}) {
    EXPECT_EQ(CountLines(text, line), 1) << line;
  }
}

TEST(LogTest, AnyMessageIsOneLineOfJson) {
  SetLogFormat("json");
  testing::internal::CaptureStderr();
  SetStatusLine("50%");
  LogWarning("{}", "a \"b\"\n{%v} \xff");
  const std::string line = testing::internal::GetCapturedStderr();
  SetLogFormat("text");
  EXPECT_EQ(line.find('\n'), line.size() - 1);
  const Json entry = Json::parse(line);
  EXPECT_EQ(entry["level"], "warning");
  EXPECT_EQ(entry["message"], "a \"b\"\n{%v} \uFFFD");
  EXPECT_THROW(SetLogFormat("xml"), Error);
}

}  // namespace
}  // namespace datax::k8s
