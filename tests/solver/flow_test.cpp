// Flows whose discrete solution is known exactly.
#include "tests/support/model_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/flow/memory.hpp"

namespace halocline {
namespace {

class ExactFlow : public ModelTest {};
ON_EACH_DEVICE(ExactFlow);

const std::string box = R"(
grid = { cells = [9, 10, 11], size = [1, 1, 1] }
fluid.viscosity = 0.1
boundary = { x = "periodic", y = "periodic", z = "periodic" }
time.steps = 20
)";

const std::string stirred_box = R"(
grid = { cells = [14, 15, 13], size = [1, 1.5, 2], stretch = { x = 1.2, y = "(s + s^2)/2", z = 0.8 } }
fluid.viscosity = 0
initial.noise = 1
time = { end = 0.04, dt = 0.002 }
)";

TEST_P(ExactFlow, CouetteFlowOnEveryMovingWall) {
  for (const int normal : {X, Y, Z}) {
    for (const int along : {(normal + 1) % 3, (normal + 2) % 3}) {
      const char axis = "xyz"[normal];
      const auto vector = [&](const std::string& speed) {
        std::array<std::string, 3> parts{"0", "0", "0"};
        parts[along] = speed;
        return fmt::format("[{}]", fmt::join(parts, ","));
      };
      const std::string profile = fmt::format("3*{} - 1", axis);
      const ModelOutcome outcome =
          run(box, {fmt::format("boundary.{}=no-slip", axis), fmt::format("grid.stretch.{}=1.1", axis),
                    fmt::format("boundary.{}_min.velocity={}", axis, vector("-1")),
                    fmt::format("boundary.{}_max.velocity={}", axis, vector("2")),
                    "initial.velocity=" + vector('"' + profile + '"')});
      EXPECT_LT(error(outcome, {"uvw"[along]}, profile), 1e-14) << normal << along;
      EXPECT_NEAR(outcome.results.at("dissipation"), 0.1 * 9, 1e-13);
    }
  }
}

TEST_P(ExactFlow, ForceAcceleratesFluidBetweenFreeSlipWalls) {
  for (const char* force : {"fluid.force=[2,0,-3]", "fluid.force=[2,0,'-3+0*x']"}) {
    for (const char* stretch : {"grid.stretch.y=0", "grid.stretch.y=1"}) {
      const ModelOutcome outcome = run(
          box, {"boundary.y=free-slip", "boundary.z=free-slip", "grid.stretch.z=1.3", "time.end=0.05", force, stretch});
      EXPECT_EQ(outcome.clock.time, 0.05);
      EXPECT_LT(error(outcome, "u", "2*t"), 1e-15);
      EXPECT_LT(error(outcome, "w", "0"), 1e-15);
      EXPECT_LT(error(outcome, "p", "-3*(z - 0.5)"), 1e-13);
    }
  }
}

TEST_P(ExactFlow, HeldBulkVelocityGivesPoiseuilleFlow) {
  const ModelOutcome outcome =
      run(box, {"grid.cells=[3,2,32]", "boundary.z=no-slip", "fluid.bulk_velocity.y=2", "time={end=3}"});
  EXPECT_NEAR(outcome.results.at("bulk_velocity.y"), 2, 1e-14);
  // The discrete profile is the parabola plus force * h^2 / (8 viscosity), and its midpoint mean gains another third.
  EXPECT_NEAR(outcome.results.at("bulk_force.y"), 12 * 0.1 * 2 / (1 + 2.0 / (32 * 32)), 1e-9);
}

TEST_P(ExactFlow, InviscidEnergyIsConservedToTheTimeError) {
  for (const char* variant : {"initial.seed=1", "boundary.y=free-slip"}) {
    const auto loss = [&](const char* dt) {
      const ModelOutcome outcome = run(stirred_box, {variant, dt});
      EXPECT_LT(outcome.results.at("max_divergence"), 1e-13);
      return 1 - outcome.results.at("kinetic_energy") / outcome.initial_results.at("kinetic_energy");
    };
    const double coarse = loss("time.dt=0.001");
    const double fine = loss("time.dt=0.00025");
    EXPECT_LT(fine, 1e-8);
    EXPECT_NEAR(std::log2(coarse / fine) / 2, 3, 0.1);
  }
}

TEST_P(ExactFlow, DissipationIsTheRateOfEnergyLoss) {
  const ModelOutcome outcome = run(stirred_box, {"fluid.viscosity=0.01", "boundary.x_min=free-slip", "time.end=1e-5"});
  const double loss = (outcome.initial_results.at("kinetic_energy") - outcome.results.at("kinetic_energy")) / 1e-5;
  const double mean = (outcome.initial_results.at("dissipation") + outcome.results.at("dissipation")) / 2;
  EXPECT_NEAR(loss / mean, 1, 1e-7);
}

TEST_P(ExactFlow, AdaptiveStepIsStableAtItsLimit) {
  for (const char* viscosity : {"fluid.viscosity=0", "fluid.viscosity=0.005", "fluid.viscosity=1"}) {
    const ModelOutcome outcome = run(stirred_box, {viscosity, "time={steps=200,cfl=1}"});
    EXPECT_EQ(outcome.clock.step, 200);
    EXPECT_LT(outcome.results.at("kinetic_energy"), outcome.initial_results.at("kinetic_energy"));
  }
}

TEST_P(ExactFlow, FluidAtRestTakesNoEndlessStep) {
  const auto first_dt = [&](const char* drive) {
    return run(box, {"fluid.viscosity=0", "boundary.z=no-slip", "time.steps=1", drive}).clock.dt;
  };
  EXPECT_NEAR(first_dt("fluid.force=[0,1000,0]"), 0.9 * std::sqrt(0.1 / 1000), 1e-15);
  EXPECT_NEAR(first_dt("fluid.force=[0,'1000+0*x',0]"), 0.9 * std::sqrt(0.1 / 1000), 1e-15);
  EXPECT_NEAR(first_dt("boundary.z_max.velocity=[0,50,0]"), 0.9 * std::sqrt(3) * 0.1 / 50, 1e-15);
}

TEST_P(ExactFlow, TwoDimensionalCaseEqualsAnExtrudedOne) {
  const std::string common = "fluid.viscosity = 0.01\ntime = { steps = 10, dt = 0.001 }\n";
  const ModelOutcome flat = run(common + R"(
    grid = { cells = [150, 12], size = [2, 1], stretch.y = 1 }
    boundary.y_max.velocity = [1, 0])");
  const ModelOutcome extruded = run(common + R"(
    grid = { cells = [150, 3, 12], size = [2, 5, 1], stretch.z = 1 }
    boundary = { y = "periodic", z_max.velocity = [1, 0, 0] })");
  for (const char* name : {"kinetic_energy", "dissipation"}) {
    EXPECT_NEAR(flat.results.at(name) / extruded.results.at(name), 1, 1e-12);
  }
}

TEST_P(ExactFlow, MemoryIsAsPredicted) {
  for (std::vector<std::string> settings :
       {std::vector<std::string>{},
        {"precision=single", "time.steady=1"},
        {"precision=single", "statistics={}", "output.fields.variables=['vorticity', 'Q']"},
        {"fluid.diffusivity=1", "fluid.force=['x',0,0]", "time.implicit=all", "boundary.z=outflow"}}) {
    settings.insert(settings.end(), {"grid.cells=[96,96,96]", "boundary.y=no-slip"});
    const Case setup = parse_case(box, "test", settings);
    on_device([&](auto& link) {
      const double used = world.max(static_cast<double>(make_flow(link, setup)->allocated_bytes()));
      EXPECT_NEAR(used / static_cast<double>(FlowMemory::most_bytes(setup, world.size(), placement.gpu)), 1, 0.01);
    });
  }
}

}  // namespace
}  // namespace halocline
