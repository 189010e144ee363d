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
  StepMailbox mailbox(1, {});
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
  const std::vector<Step> order = {{kBegin}, {kOpen, 0}, {kClose, 0}, {kOpen, 1}, {kClose, 1}, {kFinish, 1}};
  StepMailbox mailbox(2, {});
  RunStep(mailbox, order[0]);
  for (size_t next = 1; next < order.size(); ++next) {
    for (size_t other = 0; other < order.size(); ++other) {
      if (other == next || other + 1 == next) continue;
      EXPECT_THROW(mailbox.Ask(order[other], 0s), Error) << other << " in place of " << next;
    }
    EXPECT_THROW(mailbox.Ask({kOpen, 2}, 0s), Error);
    RunStep(mailbox, order[next]);
  }
}

TEST(StepMailboxTest, StartsWithWhateverStepTheJobHasReached) {
  StepMailbox mailbox(2, {});
  EXPECT_THROW(mailbox.Ask({kHold, 2}, 0s), Error);
  for (const Step& step : {Step{kHold, 1}, Step{kClose, 1}, Step{kFinish, 1}}) RunStep(mailbox, step);
}

TEST(StepMailboxTest, LetsAFailureInterruptOnlyAStepInProgress) {
  for (const bool in_progress : {false, true}) {
    bool interrupted = false;
    StepMailbox mailbox(1, [&] { interrupted = true; });
    mailbox.Ask({kBegin}, 0s);
    mailbox.Take({});
    if (!in_progress) mailbox.Complete("");
    EXPECT_EQ(mailbox.Ask({.kind = kFail, .reason = "why"}, 0s), std::nullopt);
    EXPECT_EQ(interrupted, in_progress);
    EXPECT_EQ(mailbox.Take({}).reason, "why");
  }
}

}  // namespace
}  // namespace datax
