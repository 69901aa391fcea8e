#include "kernels/clock.hpp"

#include <gtest/gtest.h>

#include "kernels/tally.hpp"

namespace halocline {
namespace {

constexpr double never = 1e300;

Clock run_to_end(const StepRule& rule, double rate, Clock clock = {}) {
  while (clock.time < rule.end && !clock.diverged) {
    clock.begin_step(rule);
    clock.end_step(rule, rate);
  }
  return clock;
}

TEST(Clock, MillionFixedStepsLeaveNoSliver) {
  const Clock clock = run_to_end({0.001, 0, never, 0, 1000}, 1);
  EXPECT_EQ(clock.step, 1000000);
  EXPECT_EQ(clock.time, 1000);
  EXPECT_EQ(clock.dt, 0.001);
}

TEST(Clock, LastStepIsCutToLandOnTheEnd) {
  const Clock clock = run_to_end({0.3, 0, never, 0, 1}, 1);
  EXPECT_EQ(clock.step, 4);
  EXPECT_EQ(clock.time, 1);
  EXPECT_NEAR(clock.dt, 0.1, 1e-15);
  EXPECT_EQ(clock.allowed_dt, 0.3);
}

TEST(Clock, AdaptiveStepObeysEveryBound) {
  const Clock clock{.allowed_dt = 1, .rate = 10};
  EXPECT_DOUBLE_EQ(clock.next_allowed_dt({0, 0.5, never, 0, never}), 0.05);
  EXPECT_DOUBLE_EQ(clock.next_allowed_dt({0, 0.5, 0.01, 0, never}), 0.01);
  EXPECT_DOUBLE_EQ(clock.next_allowed_dt({0, 0.5, never, 25, never}), 0.02);
  EXPECT_DOUBLE_EQ((Clock{.allowed_dt = 0.01, .rate = 10}.next_allowed_dt({0, 0.5, never, 0, never})), 0.012);
  EXPECT_EQ(Clock{}.next_allowed_dt({0, 0.5, never, 0, never}), 1);
}

TEST(Clock, StopsAtTheStepThatBlewUp) {
  const StepRule rule{0.1, 0, never, 0, 1};
  for (const double rate : {double{NAN}, double{INFINITY}, 1e9}) {
    Clock clock = run_to_end(rule, rate);
    clock.begin_step(rule);
    clock.end_step(rule, 1);
    EXPECT_TRUE(clock.diverged);
    EXPECT_EQ(clock.step, 1);
  }
}

TEST(Clock, StepTooSmallToMoveTimeIsABlowUp) {
  EXPECT_TRUE(run_to_end({0, 1, never, 0, 2}, 1e20, {.time = 1, .rate = 1e20}).diverged);
}

TEST(Tally, AddsSumsAndKeepsMaximaAndNaN) {
  Tally<1, 2> tally{{1, 5, NAN}};
  tally.add({{2, 3, 7}});
  EXPECT_EQ(tally.value[0], 3);
  EXPECT_EQ(tally.value[1], 5);
  EXPECT_TRUE(std::isnan(tally.value[2]));
  tally.add({{0, NAN, 0}});
  EXPECT_TRUE(std::isnan(tally.value[1]));
}

}  // namespace
}  // namespace halocline
