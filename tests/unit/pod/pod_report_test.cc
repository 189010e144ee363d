#include "core/cluster/pod_report.h"

#include <gtest/gtest.h>

#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace datax {
namespace {

TEST(PodReportTest, CarriesTheCountersAndTheRedactedError) {
  RegisterSecret("report-test-secret");
  const Counters counters{.records_written = 5, .tasks_done = 2};
  const auto report = DecodePodReport(EncodePodReport({Transient("bad report-test-secret"), counters}));
  ASSERT_TRUE(report);
  EXPECT_EQ(report->counters, counters);
  EXPECT_EQ(report->error.value().kind(), ErrorKind::kTransient);
  EXPECT_STREQ(report->error->what(), "bad ***");
}

TEST(PodReportTest, FitsATerminationMessageWhateverTheError) {
  for (const std::string_view filler : {"a", "\x01", "\xFF", "é"}) {
    const std::string text = EncodePodReport({Fatal("cause {}", ReplaceAll(std::string(9000, '.'), ".", filler))});
    EXPECT_LE(text.size(), 2048);
    EXPECT_TRUE(std::string(DecodePodReport(text).value().error.value().what()).starts_with("cause "));
  }
}

TEST(PodReportTest, IsNotReadIntoOtherText) {
  for (const std::string_view text : {"", "Aborted", "{}", R"({"version":2,"outcome":"succeeded","counters":{}})"}) {
    EXPECT_FALSE(DecodePodReport(text)) << text;
  }
}

}  // namespace
}  // namespace datax
