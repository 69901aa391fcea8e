// Inlets and outlets.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "solver/flow/fluxes.hpp"
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class OpenFlow : public ModelTest {};
ON_EACH_DEVICE(OpenFlow);

const std::string channel = R"(
grid = { cells = [24, 16], size = [2, 1], stretch.y = 0.7 }
fluid.viscosity = 0.05
time.end = 0.5
)";

TEST_P(OpenFlow, NetFluxIsRoundOffInEveryStep) {
  for (const char* mode : {"time.implicit=none", "time.implicit=y", "time.implicit=all"}) {
    for (const char* exits : {"x_max='outflow'", "x_max='outflow', y_max='outflow'", "y='outflow', x_max='outflow'",
                              "y_max.velocity=[0, '(1 + sin(9*t))*x/2']"}) {
      for (const char* steps : {"time.steps=0", "time.steps=1", "time.steps=7"}) {
        const ModelOutcome outcome =
            run(channel, {mode, steps, "initial.noise=0.3",
                          fmt::format("boundary={{x_min.velocity=['(1 + sin(9*t))*6*y*(1-y)', 0], {}}}", exits)});
        double net = 0;
        for (const auto& [name, value] : outcome.results) net += name.starts_with("flow_rate") ? value : 0;
        EXPECT_LT(std::abs(net), 1e-14) << exits;
        EXPECT_NEAR(outcome.results.at("flow_rate.x_min"), 1 + std::sin(9 * outcome.clock.time), 0.01);
        EXPECT_LT(outcome.results.at("max_divergence"), 1e-12) << exits;
      }
    }
  }
}

TEST_P(OpenFlow, AcceleratingStreamHasItsPressure) {
  for (const char* exit : {"boundary.x_max=outflow", "boundary.x_max.velocity=['t^2', 0]"}) {
    for (const char* mode : {"time.implicit=none", "time.implicit=all"}) {
      const ModelOutcome outcome =
          run(channel, {exit, mode, "boundary.y=free-slip", "boundary.x_min.velocity=['t^2', 0]"});
      EXPECT_LT(error(outcome, "u", "t^2"), 1e-13);
      EXPECT_LT(error(outcome, "p", "2*t*(1 - x)"), 1e-5);
    }
  }
}

// It starts from rest in the reservoir, so du/dt = force - u^2 / (2 length).
TEST_P(OpenFlow, ForceDrivesFluidBetweenTwoOutlets) {
  for (const char* mode : {"time.implicit=none", "time.implicit=all"}) {
    const ModelOutcome outcome = run(channel, {mode, "boundary={x='outflow', y='free-slip'}", "fluid.force=[4,0]",
                                               "grid.stretch.x=(s+s^2)/2", "time.max_dt=0.005"});
    // The pressures are taken at the centres of the end cells.
    const Axis& x = outcome.setup.grid.axes[X];
    const double length = x.position(x.cells() - 1, false) - x.position(0, false);
    EXPECT_LT(error(outcome, "u", fmt::format("sqrt(8*{0})*tanh(t*sqrt(2/{0}))", length)), 1e-5);
  }
}

TEST_P(OpenFlow, PlumeInABoxThatIsOpenAllRoundStaysBounded) {
  for (const char* mode : {"time.implicit=none", "time.implicit=y"}) {
    const ModelOutcome outcome =
        run(channel, {"grid={cells=[32,32], size=[1,1]}", "fluid={viscosity=1e-3, diffusivity=1e-3, buoyancy=[0,1]}",
                      "initial.noise=0.01", "time={end=300, steps=20000}", mode,
                      "boundary={x='outflow', y_max='outflow', y_min.temperature='exp(-200*(x - 0.5)^2)'}"});
    EXPECT_EQ(outcome.clock.time, 300);
    EXPECT_LT(outcome.results.at("kinetic_energy"), 0.05);
  }
}

TEST_P(OpenFlow, BackflowBringsNoEnergy) {
  for (const char* mode : {"time.implicit=none", "time.implicit=all"}) {
    const ModelOutcome outcome =
        run(channel, {"grid={cells=[48,48], size=[1,1]}", "fluid.viscosity=2e-4", "initial.noise=1",
                      "time={end=50, steps=2000}", mode, "boundary={x='outflow', y='outflow'}"});
    EXPECT_EQ(outcome.clock.time, 50);
    EXPECT_LT(outcome.results.at("kinetic_energy"), 0.01 * outcome.initial_results.at("kinetic_energy"));
  }
}

TEST_P(OpenFlow, CreepingFlowSettlesAtTheOutletAsSoonAsInside) {
  const std::string profile = "6e-3*y*(1 - y)";
  for (const char* mode : {"time.implicit=none", "time.implicit=y", "time.implicit=all"}) {
    const ModelOutcome outcome = run(channel, {mode, "fluid.viscosity=1", "boundary.x_max=outflow",
                                               "boundary.x_min.velocity=['" + profile + "', 0]"});
    EXPECT_LT(error(outcome, "u", profile), 1e-5) << mode;
  }
}

// Creeping flow divides as the inverse of each branch's length.
TEST_P(OpenFlow, OutletsShareTheFlowByTheirResistance) {
  for (const char* mode : {"time.implicit=y", "time.implicit=all"}) {
    const ModelOutcome outcome = run(
        channel, {"grid={cells=[160,12], size=[40,1]}", "fluid.viscosity=1", "time={end=50, steps=5000, steady=1e-6}",
                  mode, "boundary={x='outflow', y_min.velocity=[0, 'abs(x - 10) < 0.5']}"});
    EXPECT_NEAR(outcome.results.at("flow_rate.x_min"), -0.75, 0.003);
    EXPECT_NEAR(outcome.results.at("flow_rate.x_max"), -0.25, 0.003);
    EXPECT_LT(outcome.clock.time, 50);
  }
}

// It swirls at three times the speed of the stream, so that fluid comes back in through the outlet.
TEST_P(OpenFlow, StrongVortexLeaves) {
  for (const std::string swirl : {"3", "-3"}) {
    for (const char* mode : {"time.implicit=none", "time.implicit=all"}) {
      const std::string text = fmt::format(R"toml(
        grid = {{ cells = [128, 128], size = [2, 2], origin = [-1, -1] }}
        fluid = {{ viscosity = 2e-4, diffusivity = 2e-4 }}
        initial.velocity = ["1 - {0}*y/0.15*exp(0.5 - (x^2 + y^2)/0.045)", "{0}*x/0.15*exp(0.5 - (x^2 + y^2)/0.045)"]
        initial.temperature = "exp(-(x^2 + y^2)/0.045)"
        boundary = {{ x_min = {{ velocity = [1, 0], temperature = 0 }}, x_max = "outflow", y = "periodic" }}
        time.end = 6)toml",
                                           swirl);
      const ModelOutcome outcome = run(text, {mode});
      const double left =
          (outcome.results.at("kinetic_energy") - 0.5) / (outcome.initial_results.at("kinetic_energy") - 0.5);
      if (world.is_root()) {
        fmt::print("energy left {:.1e}, largest |v| {:.1e}, |T| {:.1e}\n", left, error(outcome, "v", "0"),
                   error(outcome, "T", "0"));
      }
      EXPECT_EQ(outcome.clock.time, 6);
      EXPECT_LT(left, 1e-3);
      EXPECT_LT(error(outcome, "T", "0"), 0.01);
    }
  }
}

TEST_P(OpenFlow, WaveOfTemperatureLeavesThroughEachFace) {
  for (int outlet = 0; outlet < 4; ++outlet) {
    const char axis = "xy"[outlet / 2];
    const int sign = 2 * (outlet % 2) - 1;
    const std::string wave = fmt::format("exp(-10*({} - 0.5 + ({})*(0.6 - t))^2)", axis, sign);
    const auto solve = [&](int cells) {
      return run(fmt::format(R"(
        grid = {{ cells = [{0}, {0}], size = [1, 1] }}
        fluid = {{ viscosity = 0, diffusivity = 0 }}
        initial.temperature = '{1}'
        boundary = {{ {2} = 'periodic', {3}_{4} = 'outflow', {3}_{5} = {{ velocity = [{6}, {7}], temperature = '{1}' }} }}
        time = {{ end = 1.2, cfl = 0.6 }})",
                             cells, wave, "yx"[outlet / 2], axis, sign > 0 ? "max" : "min", sign > 0 ? "min" : "max",
                             outlet < 2 ? sign : 0, outlet < 2 ? 0 : sign));
    };
    expect_second_order(fmt::format("outlet {}", outlet), error(solve(32), "T", wave), error(solve(64), "T", wave));
  }
}

TEST_P(OpenFlow, InflowThatStartsLaterWithNoExitStopsTheRun) {
  EXPECT_THAT([&] { run(channel, {"time={steps=100, dt=0.001}", "boundary.x_min.velocity=['t > 0.0505', 0]"}); },
              ThrowsMessage<BadInput>(HasSubstr("net inflow of 1 at t = 0.05 that has nowhere to leave")));
}

TEST(Fluxes, ThoseThatDoNotBalanceAreRefused) {
  const auto check = [](const std::string& faces) {
    require_exit(parse_case(channel, "test", {"boundary={" + faces + "}"}));
  };
  for (const char* faces :
       {"x_min.velocity=[1,0]", "x_min.velocity=['sin(t)',0]", "y_max.velocity=[0,'-(abs(x-1) < 0.05)']",
        "x_min.velocity=[1,0], x_max.velocity=[0.999,0]", "x_min.velocity=['6*y*(1-y)',0], x_max.velocity=[0.95,0]"}) {
    EXPECT_THAT([&] { check(faces); }, ThrowsMessage<BadInput>(HasSubstr("nowhere to leave"))) << faces;
  }
  EXPECT_THAT([&] { check("x_max.velocity=[1,0]"); }, ThrowsMessage<BadInput>(HasSubstr("nowhere to come from")));
  for (const char* faces :
       {"x.velocity=['sin(t)',0]", "x_min.velocity=['6*y*(1-y)',0], x_max.velocity=[1,0]",
        "y_min.velocity=[0,'sin(pi*x)']", "x_min.velocity=['(y < 0.37)/0.37',0], y_max.velocity=[0,0.5]",
        "y_min.velocity=[1,'sin(pi*y)']"}) {
    EXPECT_NO_THROW(check(faces)) << faces;
  }
}

}  // namespace
}  // namespace halocline
