#include <fmt/format.h>

#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

class Rotation : public ModelTest {
 protected:
  /// Each variable is second-order accurate.
  void expect_convergence(const std::string& text, const char* coarse, const char* fine,
                          const std::map<std::string, std::string>& exact) {
    const auto at_start = [&](const char* cells) {
      return run(text, {fmt::format("grid.cells={}", cells), "time.steps=0", "fluid.viscosity=1",
                        "output.fields.variables=['vorticity', 'Q', 'p']"});
    };
    const ModelOutcome few = at_start(coarse);
    const ModelOutcome many = at_start(fine);
    for (const auto& [name, formula] : exact) {
      expect_second_order(name, rms_error(few, name, formula), rms_error(many, name, formula));
    }
  }
};
ON_EACH_DEVICE(Rotation);

// Its vorticity is its velocity.
TEST_P(Rotation, IsThatOfTheBeltramiFlow) {
  expect_convergence(R"toml(
    grid.size = ["2*pi", "2*pi", "2*pi"]
    boundary = { x = "periodic", y = "periodic", z = "periodic" }
    initial.velocity = ["sin(z) + 3*cos(y)", "2*sin(x) + cos(z)", "3*sin(y) + 2*cos(x)"])toml",
                     "[12, 14, 16]", "[24, 28, 32]",
                     {{"vorticity_x", "sin(z) + 3*cos(y)"},
                      {"vorticity_y", "2*sin(x) + cos(z)"},
                      {"vorticity_z", "3*sin(y) + 2*cos(x)"},
                      {"Q", "6*sin(y)*cos(x) + 2*cos(z)*sin(x) + 3*sin(z)*cos(y)"}});
}

TEST_P(Rotation, TurnsAnticlockwiseInTwoDimensionsOnAStretchedGrid) {
  expect_convergence(R"toml(
    grid = { size = ["pi", "pi"], stretch = { x = 1, y = 0.7 } }
    boundary = { x = "free-slip", y = "free-slip" }
    initial.velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"])toml",
                     "[20, 24]", "[40, 48]",
                     {{"vorticity", "2*sin(x)*sin(y)"}, {"Q", "(sin(x)*sin(y))^2 - (cos(x)*cos(y))^2"}});
}

}  // namespace
}  // namespace halocline
