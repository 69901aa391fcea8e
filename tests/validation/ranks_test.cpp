// The answer depends neither on the number of ranks nor on the device.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

class SameAnswer : public DeviceCommandTest {
 protected:
  /// Compares with one rank on the CPU.
  void check(const std::string& tables) {
    write("case.toml", tables + R"toml(
      [grid]
      cells = [37, 41, 43]
      size = [2, 1.5, 1]
      [fluid]
      viscosity = 0.002
      [initial]
      velocity = ["sin(pi*x)*cos(2*pi*z)", "x*y*z", 0]
      noise = 0.3
      [time]
      steps = 6
    )toml");
    ASSERT_EQ(halocline("run case.toml --device cpu --output reference " + options).status, 0);
    for (const int ranks : GetParam() == "gpu" ? std::vector{1, 2, 4} : std::vector{2, 3, 5, 7}) {
      run("case.toml --overwrite " + options, ranks);
      EXPECT_EQ(summary("case.out").at("ranks"), ranks);
      EXPECT_EQ(summary("case.out").at("device"), GetParam());
      double largest = difference("reference", "case.out");
      for (const auto& [name, values] : history("reference")) {
        largest = max_or_nan(largest, max_difference(history("case.out").at(name), values));
      }
      fmt::print("{} ranks: {:.1e}\n", ranks, largest);
      EXPECT_LT(largest, 1e-11) << ranks << " ranks";
    }
  }

  std::string options;
};
ON_EACH_DEVICE(SameAnswer);

TEST_P(SameAnswer, Channel) {
  options = "--set grid.stretch.z=1.5 --set fluid.bulk_velocity.x=1";
  check(R"(boundary = { x = "periodic", y = "periodic", z_max.velocity = [0, 0.5, 0] })");
}

TEST_P(SameAnswer, PeriodicBox) {
  options = "--set fluid.force=[0,1,0] --set fluid.bulk_velocity.z=0.5";
  check(R"(boundary = { x = "periodic", y = "periodic", z = "periodic" })");
}

TEST_P(SameAnswer, ClosedBoxWithEveryKindOfWall) {
  options = R"(--set 'grid.stretch={x=1,y="(s+s^2)/2",z=1.2}' --set 'fluid.force=["z","x*y",0]')";
  check(R"(boundary = { x_min = "free-slip", y_max.velocity = [1, 0, -1], z_min = "free-slip" })");
}

TEST_P(SameAnswer, SideWallsWithPeriodicZ) {
  options = "--set grid.stretch.x=1";
  check(R"(boundary = { x_max.velocity = [0, 1, 1], y = "periodic", z = "periodic" })");
}

TEST_P(SameAnswer, OpenHeatedBoxInEachImplicitMode) {
  for (const std::string mode : {"none", "z", "all"}) {
    options =
        "--overwrite --set fluid.diffusivity=0.01 --set fluid.buoyancy=[0,1,2] --set initial.temperature=x*z --set "
        "grid.stretch.z=1 "
        R"x(--set 'fluid.force=["z*sin(9*t)","t",0]' --set time.implicit=)x" +
        mode;
    check(R"toml([boundary]
      x_min = { velocity = ["1 + y*z*cos(9*t)", "z", 0], temperature = "z + t" }
      x_max = "outflow"
      y_min = { velocity = "free-slip", convection = { h = 2, ambient = "x*z" } }
      y_max = { velocity = ["x*z", 0, "sin(t)"], heat_flux = "z*t" }
      z_max = "outflow"
    )toml");
  }
}

TEST_P(SameAnswer, GivenFluxesAroundAPeriodicZ) {
  options = "--set time.implicit=all --set fluid.bulk_velocity.z=1";
  check(
      R"toml(boundary = { z = "periodic", x_min.velocity = ["(1 + t)*(1 + sin(2*pi*z))", 0, 0], y_max.velocity = [0, "(1 + t)*9/16*x^2", 0] })toml");
}

class Examples : public DeviceCommandTest {};
ON_EACH_DEVICE(Examples);

TEST_P(Examples, EachRunsAlikeOnThinSlabs) {
  for (const std::string& name : examples("20,7", "20,9,7", 1e-13)) {
    const std::string arguments = name + " --overwrite --set time.steps=4";
    run(arguments + " --output one");
    run(arguments + " --output three", 3);
    EXPECT_LT(difference("one", "three"), 1e-11) << name;
  }
}

}  // namespace
}  // namespace halocline
