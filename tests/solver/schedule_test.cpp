#include "solver/run/schedule.hpp"

#include <gtest/gtest.h>

namespace halocline {
namespace {

/// The steps at which history comes due, when the clock is looked at as the time loop does, or after every step.
std::vector<Index> due_steps(const Case& setup, bool every_step) {
  const StepRule rule{setup.time.dt.value_or(0), setup.time.cfl, unlimited, 0, setup.time.end};
  Clock clock{.rate = 1000};
  std::vector<Index> due;
  while (!setup.time.is_reached(clock)) {
    const Clock before = clock;
    for (int n = every_step ? 1 : steps_until_next_look(setup, clock); n > 0; --n) {
      EXPECT_FALSE(setup.time.is_reached(clock));
      clock.begin_step(rule);
      clock.end_step(rule, clock.step % 40 == 0 ? 1000 : 1);  // dt collapses, then grows as fast as it may
    }
    if (came_due(setup.output.history, before, clock)) due.push_back(clock.step);
  }
  return due;
}

Case with(const std::vector<std::string>& overrides) {
  return parse_case("grid = { cells = [2, 2], size = [1, 1] }\nfluid.viscosity = 0", "test", overrides);
}

TEST(Schedule, TimeComesDueAtTheFirstStepAtOrPastEachMultiple) {
  EXPECT_EQ(due_steps(with({"time={end=1.3,dt=0.1}", "output.history.time=0.3"}), false),
            (std::vector<Index>{3, 6, 9, 12}));
  EXPECT_EQ(due_steps(with({"time={end=1,dt=0.1}", "output.history.time=0.25"}), false),
            (std::vector<Index>{3, 5, 8, 10}));
}

TEST(Schedule, StepsComeDueAtMultiples) {
  EXPECT_EQ(due_steps(with({"time.steps=70", "output.history.steps=23"}), false), (std::vector<Index>{23, 46, 69}));
}

TEST(Schedule, BatchesNeverPassAnOutput) {
  const Case setup = with({"time.end=50", "output.history.time=0.7"});
  EXPECT_GT(due_steps(setup, true).size(), 50);
  EXPECT_EQ(due_steps(setup, false), due_steps(setup, true));
}

}  // namespace
}  // namespace halocline
