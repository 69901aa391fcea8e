// Flows with a temperature whose discrete solution is known exactly.
#include <fmt/format.h>

#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

class HeatedFlow : public ModelTest {};
ON_EACH_DEVICE(HeatedFlow);

const std::string box = R"(
grid = { cells = [9, 10, 11], size = [1, 1, 1], stretch = { x = 1.1, y = "(s + s^2)/2", z = 0.6 } }
fluid = { viscosity = 0.1, diffusivity = 0.5 }
time.steps = 20
)";

TEST_P(HeatedFlow, ConductionMeetsEachConditionOnEachFace) {
  for (int face = 0; face < face_count; ++face) {
    const char axis = "xyz"[face / 2];
    const std::string heated = fmt::format("{}_{}", axis, face % 2 == 0 ? "min" : "max");
    const std::string cooled = fmt::format("{}_{}", axis, face % 2 == 0 ? "max" : "min");
    for (const char* condition : {"temperature=7", "heat_flux=3", "convection={h=1.5, ambient=9}"}) {
      const ModelOutcome outcome = run(
          box, {"grid.cells=[4,5,6]", "time={steady=1e-11, implicit='all'}",
                fmt::format("boundary.{}.{}", heated, condition), fmt::format("boundary.{}.temperature=1", cooled)});
      EXPECT_LT(error(outcome, "T", fmt::format(fmt::runtime(face % 2 == 0 ? "7 - 6*{}" : "1 + 6*{}"), axis)), 1e-10);
      EXPECT_NEAR(outcome.results.at("heat_flux." + heated), 3, 1e-10);
      EXPECT_NEAR(outcome.results.at("heat_flux." + cooled), -3, 1e-10);
      EXPECT_NEAR(outcome.results.at("mean_temperature"), 4, 1e-10);
    }
  }
}

TEST_P(HeatedFlow, StirredBoxGainsTheHeatThatEnters) {
  for (const char* mode : {"time.implicit=none", "time.implicit=z", "time.implicit=all"}) {
    const ModelOutcome outcome =
        run(box, {mode, "initial={noise=1, temperature='sin(5*x*y) + z'}", "fluid.buoyancy=[1,2,30]",
                  "boundary.x_max.heat_flux=4*y", "boundary.z_min.heat_flux=-0.5"});
    EXPECT_NEAR(outcome.results.at("mean_temperature") - outcome.initial_results.at("mean_temperature"),
                1.5 * outcome.clock.time, 1e-14);
  }
}

TEST_P(HeatedFlow, StableStratificationStaysAtRest) {
  for (const char* mode : {"time.implicit=none", "time.implicit=z", "time.implicit=all"}) {
    const ModelOutcome outcome =
        run(box, {mode, "initial.temperature=300 + z", "boundary.z.temperature=300 + z", "fluid.buoyancy=[0,0,10]"});
    EXPECT_LT(outcome.results.at("kinetic_energy"), 1e-24);
    EXPECT_LT(error(outcome, "T", "300 + z"), 1e-11);
  }
}

TEST_P(HeatedFlow, InternalWavesAreStableAtTheAdaptiveStep) {
  const ModelOutcome outcome = run(box, {"fluid={viscosity=0, diffusivity=0, buoyancy=[0,0,1e4]}",
                                         "initial={noise=1e-3, temperature='z'}", "time={steps=200, cfl=1}"});
  EXPECT_EQ(outcome.clock.step, 200);
  EXPECT_LT(outcome.results.at("kinetic_energy"), outcome.initial_results.at("kinetic_energy"));
}

TEST_P(HeatedFlow, PassiveTemperatureThatBlowsUpIsSeen) {
  EXPECT_TRUE(run(box, {"fluid.viscosity=0", "initial.temperature=x*y*z", "time={steps=60, dt=0.01}"}).clock.diverged);
}

// Short enough for tests/sanitize.sh.
TEST_P(HeatedFlow, EveryKernelLeavesAFlowWithoutDivergence) {
  for (int n = 0; n < 24; ++n) {
    const bool is_flat = n / 12 == 1;
    const char* rest = is_flat ? "" : ", 0";
    const ModelOutcome outcome = run(fmt::format(
        R"(
      precision = '{0}'
      grid = {{ cells = [{1}], size = [1, 1{2}] }}
      fluid = {{ viscosity = 0.1, force = ['x*t', 't'{3}] {4} }}
      initial.noise = 1
      boundary = {{ x_min.velocity = ['1 + t*y', 'y'{3}], {5} }}
      time = {{ steps = {6}, steady = 1e-9, implicit = '{7}' }})",
        n % 2 == 0 ? "double" : "single", is_flat ? "131, 6" : "67, 5, 6", is_flat ? "" : ", 1", rest,
        n / 2 % 2 == 0 ? "" : ", diffusivity = 1",
        n % 3 == 0 ? fmt::format("x_max.velocity = ['1 + t/2', 0{}]", rest) : "x_max = 'outflow', y_max = 'outflow'",
        n < 2 ? 10 : 1, std::array{"none", "z", "all"}[n / 4 % 3]));
    EXPECT_LT(outcome.results.at("max_divergence"), n % 2 == 0 ? 1e-12 : 1e-3) << n;
  }
}

TEST_P(HeatedFlow, SinglePrecisionFollowsDouble) {
  for (const char* mode : {"time.implicit=none", "time.implicit=z", "time.implicit=all"}) {
    std::vector<std::string> settings{
        mode,
        "grid.cells=[20,18,17]",
        "grid.stretch.y=0",
        "initial={noise=1, temperature='x*z'}",
        "fluid.buoyancy=[0,1,5]",
        "fluid.force=['z*cos(t)','sin(t)',0]",
        "fluid.bulk_velocity.y=1",
        "boundary={y='periodic', x_min.velocity=['1+z*t',0,0], x_max='outflow', z_min.temperature=1}"};
    const ModelOutcome exact = run(box, settings);
    settings.emplace_back("precision=single");
    const ModelOutcome single = run(box, settings);
    for (const char* name : {"u", "v", "w", "T"}) {
      const double difference = world.max(max_difference(single.fields.at(name), exact.fields.at(name)));
      EXPECT_LT(difference, 1e-5) << name;
      EXPECT_GT(difference, 1e-9) << name;
    }
    EXPECT_LT(single.results.at("max_divergence"), 1e-4);
  }
}

}  // namespace
}  // namespace halocline
