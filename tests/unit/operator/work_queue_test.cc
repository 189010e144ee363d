#include "operator/control/work_queue.h"

#include <gtest/gtest.h>

#include <thread>

namespace datax::k8s {
namespace {

using namespace std::chrono_literals;

TEST(WorkQueueTest, HoldsAKeyOnceAtItsEarliestTime) {
  WorkQueue queue;
  queue.Add("later", 1h);
  queue.Add("a", 1h);
  queue.Add("a");
  queue.Add("a", 1h);
  EXPECT_EQ(queue.Depth(), 1);
  EXPECT_EQ(queue.Take({}), "a");
  queue.Done("a");
  EXPECT_EQ(queue.Depth(), 0);
}

TEST(WorkQueueTest, HoldsBackAKeyWhileAWorkerHasIt) {
  WorkQueue queue;
  queue.Add("a");
  ASSERT_EQ(queue.Take({}), "a");
  queue.Add("a");
  queue.Add("b");
  EXPECT_EQ(queue.Take({}), "b");
  EXPECT_EQ(queue.Depth(), 0);
  queue.Done("a");
  EXPECT_EQ(queue.Take({}), "a");
}

TEST(WorkQueueTest, WakesAWaitingWorkerForAnEarlierKeyAndForAStop) {
  WorkQueue queue;
  queue.Add("later", 1h);
  const std::jthread idle([&](const std::stop_token& stop) { EXPECT_EQ(WorkQueue().Take(stop), std::nullopt); });
  const std::jthread worker([&] { EXPECT_EQ(queue.Take({}), "soon"); });
  queue.Add("soon", 10ms);
}

}  // namespace
}  // namespace datax::k8s
