#include <fmt/format.h>

#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

class ProbeTest : public ModelTest {};
ON_EACH_DEVICE(ProbeTest);

const std::map<std::string, Vec3> points{{"inside", {0.77, 1.9, 2.013}},
                                         {"near-face", {0.01, 1.2, 3.1}},
                                         {"on_top", {1.1, 0.4, 4}},
                                         {"on_bottom", {1.4, 2.2, 0}},
                                         {"7", {2, 1.5, 2}},
                                         {"on_side", {0.6, 3, 4.0 / 3}}};

std::string probes_table() {
  std::string text = "[probes]\n";
  for (const auto& [name, at] : points) text += fmt::format("{} = [{}, {}, {}]\n", name, at[X], at[Y], at[Z]);
  return text;
}

TEST_P(ProbeTest, LinearTemperatureIsExactUpToEveryKindOfFace) {
  const auto results = run(R"(
    equation = "heat"
    grid = { cells = [7, 5, 12], size = [2, 3, 4], stretch = { x = 1.3, z = "(s + s^2)/2" } }
    material.conductivity = 2
    [boundary]
    x = { temperature = "x + 10*y + 100*z" }
    y_min = { heat_flux = -20 }
    y_max = { heat_flux = 20 }
    z_min = { convection = { h = 4, ambient = "x + 10*y - 50" } }
    z_max = { temperature = "x + 10*y + 400" }
  )" + probes_table())
                           .results;
  for (const auto& [name, at] : points) {
    EXPECT_NEAR(results.at("probes." + name + ".T"), at[X] + 10 * at[Y] + 100 * at[Z], 1e-9) << name;
  }
}

TEST_P(ProbeTest, FlowGivesEachComponentFromItsOwnPoints) {
  // A linear velocity with no divergence, on every face and at the start.
  const std::string state = R"({ velocity = ["x + z", "2*x - 3*y", "2*z + y"], temperature = "x - y + 2*z" })";
  const auto results = run(fmt::format(R"(
    grid = {{ cells = [7, 5, 12], size = [2, 3, 4], stretch.z = 1.2 }}
    fluid = {{ viscosity = 1, diffusivity = 1 }}
    initial = {0}
    boundary = {{ x = {0}, y = {0}, z = {0} }}
    time.steps = 0
  )",
                                       state) +
                           probes_table())
                           .results;
  for (const auto& [name, at] : points) {
    const auto [x, y, z] = at;
    for (const auto& [field, exact] :
         {std::pair{"u", x + z}, {"v", 2 * x - 3 * y}, {"w", 2 * z + y}, {"T", x - y + 2 * z}}) {
      EXPECT_NEAR(results.at(fmt::format("probes.{}.{}", name, field)), exact, 1e-11) << name << " " << field;
    }
  }
}

TEST_P(ProbeTest, PeriodicEndsAreOnePointAndThePressureIsThere) {
  const auto results = run(R"toml(
    grid = { cells = [48, 48], size = ["2*pi", "2*pi"] }
    fluid.viscosity = 0.1
    initial.velocity = ["sin(x + 1)*cos(y + 2)", "-cos(x + 1)*sin(y + 2)"]
    boundary = { x = "periodic", y = "periodic" }
    time.end = 0.5
    probes = { low = [0, 0], high = ["2*pi", "2*pi"] }
  )toml")
                           .results;
  const double decay = std::exp(-0.1);
  EXPECT_NEAR(results.at("probes.low.u"), std::sin(1) * std::cos(2) * decay, 3e-3);
  EXPECT_NEAR(results.at("probes.low.v"), -std::cos(1) * std::sin(2) * decay, 3e-3);
  EXPECT_NEAR(results.at("probes.low.p"), (std::cos(2) + std::cos(4)) / 4 * decay * decay, 5e-3);
  for (const std::string field : {"u", "v", "p"}) {
    EXPECT_NEAR(results.at("probes.high." + field), results.at("probes.low." + field), 1e-13);
  }
}

}  // namespace
}  // namespace halocline
