// The adaptive step where stability alone would not make it short enough.
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

class TimeStep : public ModelTest {};
ON_EACH_DEVICE(TimeStep);

// Cells so long in x that the flow's own speed limits nothing.
const std::string layer = R"(
grid = { cells = [2, 64], size = [1e4, 1], stretch.y = 1 }
fluid.viscosity = 0
boundary = { x = "periodic", y = "free-slip" }
time = { end = 1, implicit = "y" }
)";

TEST_P(TimeStep, FollowsAForceThatStartsFromZero) {
  for (const char* force : {"fluid.force=['sin(200*t)', 0]", "fluid.force=['sin(200*t)*(1 + 0*y)', 0]"}) {
    const ModelOutcome outcome = run(layer, {force, "time.implicit=none"});
    EXPECT_LT(error(outcome, "u", "(1 - cos(200*t))/200"), 1e-5);
    EXPECT_LT(outcome.clock.step, 1500);
  }
}

TEST_P(TimeStep, FollowsAWallValueFarFromZero) {
  const ModelOutcome outcome = run(layer, {"fluid.diffusivity=0.5", "initial.temperature=300 + exp(-10*y)*cos(10*y)",
                                           "boundary.y.temperature=300 + exp(-10*y)*cos(100*t - 10*y)"});
  EXPECT_LT(error(outcome, "T", "300 + exp(-10*y)*cos(100*t - 10*y)"), 0.003);
  EXPECT_LT(outcome.clock.step, 800);
}

TEST_P(TimeStep, PassesJumpsAndKinks) {
  for (const char* speed : {"boundary.y_min.velocity=['t > 0.3', 0]", "boundary.y_min.velocity=['min(4*t, 1)', 0]",
                            "boundary.y_min.velocity=['sqrt(t)', 0]", "boundary.y_min.velocity=['tanh(99*t)', 0]",
                            "boundary.y_min.velocity=['x < 1e4*t', 0]", "boundary.y_min.velocity=['sqrt(1 - t)', 0]"}) {
    const ModelOutcome outcome = run(layer, {speed, "fluid.viscosity=0.1", "time.steps=300"});
    EXPECT_EQ(outcome.clock.time, 1) << speed;
    EXPECT_GT(outcome.results.at("kinetic_energy"), 1e-3) << speed;
  }
}

TEST_P(TimeStep, ImplicitDiffusionFollowsASuddenStart) {
  for (const char* end : {"time.end=0.001", "time.end=0.01"}) {
    const ModelOutcome outcome =
        run(layer, {end, "fluid.viscosity=1", "boundary.y_min.velocity=[1, 0]", "grid.cells=[2,512]"});
    EXPECT_NEAR(outcome.results.at("wall_shear.y_min.x") * std::sqrt(M_PI * outcome.clock.time), -1, 0.002);
    EXPECT_LT(outcome.clock.step, 60);
  }
}

}  // namespace
}  // namespace halocline
