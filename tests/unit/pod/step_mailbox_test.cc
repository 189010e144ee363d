#include "runner/pod/step_mailbox.h"

#include <gtest/gtest.h>

#include <future>

namespace datax {
namespace {

using namespace std::chrono_literals;
using enum StepKind;

void RunStep(StepMailbox& mailbox, const Step& step) {
  EXPECT_EQ(mailbox.Ask(step, 0s), std::nullopt);
  EXPECT_TRUE(mailbox.Take({}).IsSameStep(step));
  mailbox.Complete("result");
}

TEST(StepMailboxTest, HandsAStepOverOnceHoweverOftenItIsAskedFor) {
  StepMailbox mailbox(1);
  mailbox.Ask({kBegin}, 0s);
  mailbox.Take({});
  EXPECT_EQ(mailbox.Ask({kBegin}, 0s), std::nullopt);
  auto waiting = std::async([&] { return mailbox.Ask({kBegin}, 1h); });
  mailbox.Complete("outline");
  EXPECT_EQ(waiting.get(), "outline");
  EXPECT_EQ(mailbox.Ask({kBegin}, 0s), "outline");

  std::stop_source stop;
  auto next = std::async([&] { return mailbox.Take(stop.get_token()); });
  EXPECT_EQ(next.wait_for(20ms), std::future_status::timeout);
  stop.request_stop();
  EXPECT_THROW(next.get(), Error);
}

TEST(StepMailboxTest, AcceptsOnlyTheNextStepOfTheLifecycle) {
  const std::vector<Step> order = {{kBegin}, {kOpen, 0}, {kClose, 0}, {kOpen, 1}, {kClose, 1}, {kFinish}};
  StepMailbox mailbox(2);
  for (size_t next = 0; next < order.size(); ++next) {
    for (size_t other = 0; other < order.size(); ++other) {
      if (other == next || other + 1 == next) continue;
      EXPECT_THROW(mailbox.Ask(order[other], 0s), Error) << other << " in place of " << next;
    }
    EXPECT_THROW(mailbox.Ask({kOpen, 2}, 0s), Error);
    RunStep(mailbox, order[next]);
  }
}

TEST(StepMailboxTest, LetsAFailureWaitForTheStepInProgress) {
  StepMailbox mailbox(1);
  mailbox.Ask({kBegin}, 0s);
  mailbox.Take({});
  auto failing = std::async([&] { return mailbox.Ask({.kind = kFail, .reason = "why"}, 1h); });
  mailbox.Complete("");
  EXPECT_EQ(mailbox.Take({}).reason, "why");
  mailbox.Close();
  EXPECT_EQ(failing.get(), std::nullopt);
}

}  // namespace
}  // namespace datax
