#include "runner/pod/pod_metrics.h"

#include <gtest/gtest.h>

#include "core/base/strings.h"
#include "core/cluster/runner_metrics.h"

namespace datax {
namespace {

TEST(RunnerMetricsTest, AreReadBackExactlyAndOnlyForTheRightRunner) {
  Counters counters;
  int64_t value = 123'456'789'012'345;
  for (const CounterField& field : kCounterFields) counters.*field.member = value++;
  const std::string text = RunnerMetrics(RunnerIdentity("run", 0, 1)).Render(counters);
  EXPECT_EQ(ParseRunnerMetrics(text, RunnerIdentity("run", 0, 1)), counters);
  EXPECT_EQ(ParseRunnerMetrics(text, RunnerIdentity("run", 0, 2)), std::nullopt);
}

TEST(RunnerMetricsTest, UseBaseUnitsAndNeverFall) {
  RunnerMetrics metrics("id");
  metrics.Render({.records_read = 9});
  const std::string text = metrics.Render({.records_read = 4, .bytes_read = 7, .reader_wait_micros = 1'500'000});
  for (const std::string_view line :
       {"\ndatax_records_read_total 9\n", "\ndatax_read_bytes_total 7\n", "\ndatax_reader_wait_seconds_total 1.5\n"}) {
    EXPECT_TRUE(Contains(text, line)) << line << text;
  }
}

}  // namespace
}  // namespace datax
