#include "core/plan/plan.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/plan/limits.h"
#include "core/plugin/reader.h"

namespace datax {
namespace {

using testing::ElementsAre;

// A slice for each letter, which is its mark.
std::vector<Slice> Marked(std::string_view marks) {
  std::vector<Slice> slices;
  for (const char mark : marks) slices.push_back({.mark = std::string(1, mark)});
  return slices;
}

std::vector<std::vector<int>> TaskIds(const Plan& plan) {
  std::vector<std::vector<int>> ids;
  for (const GroupPlan& group : plan.groups) {
    ids.emplace_back();
    for (const Task& task : group.tasks) ids.back().push_back(task.id);
  }
  return ids;
}

TEST(Plan, SpreadsEachMarkOverTheGroups) {
  const std::vector<std::vector<int>> expected{{0, 4}, {3, 6}, {5, 2}, {1, 7}};
  EXPECT_EQ(TaskIds(MakePlan({Marked("aaabbccc"), Marked("xxxxxxxx")}, 4, 1)), expected);
  // The side with more marks decides.
  EXPECT_EQ(TaskIds(MakePlan({Marked("xxxxyyyy"), Marked("aaabbccc")}, 4, 1)), expected);
}

TEST(Plan, SpreadsChannelsEvenly) {
  const std::string marks(20, 'a');
  std::vector<int> channels;
  for (const GroupPlan& group : MakePlan({Marked(marks), Marked(marks)}, 13, 5).groups)
    channels.push_back(group.channels);
  EXPECT_THAT(channels, ElementsAre(5, 4, 4));
}

TEST(Plan, HasNoMoreChannelsThanTasksOrThanTheWriterTakes) {
  EXPECT_EQ(MakePlan({Marked("aa"), Marked("aa")}, 10, 5).channels(), 2);
  EXPECT_EQ(MakePlan({Marked("aaa"), Marked("aaa"), 1}, 10, 5).channels(), 1);
  EXPECT_TRUE(MakePlan({}, 10, 5).groups.empty());
}

TEST(Plan, RefusesSlicesThatDoNotPair) { EXPECT_THROW(MakePlan({Marked("aa"), Marked("a")}, 1, 1), Error); }

TEST(Plan, SurvivesJson) {
  const GroupPlan group{3, 2, {{7, {R"({"low":"5"})", "host", "orders", 100, 4}, {}}}};
  EXPECT_EQ(Json(group).get<GroupPlan>(), group);
}

TEST(Speed, RatesDecideTheChannelCountOnlyInPairs) {
  EXPECT_EQ((Speed{.channels = 3}).ChannelCount(), 3);
  EXPECT_EQ((Speed{.channels = 3, .job_rate = {1000, 1000}}).ChannelCount(), 3);
  EXPECT_EQ((Speed{.channels = 3, .job_rate = {1000, 0}, .channel_rate = {150, 0}}).ChannelCount(), 6);
  EXPECT_EQ((Speed{.channels = 3, .job_rate = {1000, 40}, .channel_rate = {100, 10}}).ChannelCount(), 4);
  EXPECT_EQ((Speed{.channels = 3, .job_rate = {0, 5}, .channel_rate = {0, 10}}).ChannelCount(), 1);
}

TEST(ErrorLimit, FollowsDataXButAllowsNothingByDefault) {
  const Counters two_in_ten{.records_read = 10, .records_dirty = 2};
  EXPECT_TRUE(ErrorLimit().Violation(two_in_ten, false));
  EXPECT_FALSE((ErrorLimit{2, 0.01}).Violation(two_in_ten, true));
  EXPECT_TRUE((ErrorLimit{1, 0.5}).Violation(two_in_ten, false));
  EXPECT_FALSE((ErrorLimit{.fraction = 0.1}).Violation(two_in_ten, false));
  EXPECT_TRUE((ErrorLimit{.fraction = 0.1}).Violation(two_in_ten, true));
  EXPECT_FALSE((ErrorLimit{.fraction = 0.2}).Violation(two_in_ten, true));
}

TEST(SplitAdvice, SizesTasksInWholeRounds) {
  constexpr int64_t kMegabyte = 1 << 20;
  const SplitAdvice four{.channels = 4};
  EXPECT_EQ(four.TaskCount(kMegabyte, kMegabyte), 1);
  EXPECT_EQ(four.TaskCount(kMegabyte, kMegabyte, true), 4);
  EXPECT_EQ(four.TaskCount(10 * kMegabyte, 10 * kMegabyte), 4);
  EXPECT_EQ(four.TaskCount(300 * kMegabyte, 300 * kMegabyte), 8);
  EXPECT_EQ(four.TaskCount(10 * kMegabyte, 200 * kMegabyte), 1);
  EXPECT_EQ((SplitAdvice{4, true}).TaskCount(300 * kMegabyte, 300 * kMegabyte, true), 1);
}

}  // namespace
}  // namespace datax
