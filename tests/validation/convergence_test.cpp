// Orders of accuracy, from manufactured and exact solutions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

constexpr double viscosity = 0.05;
constexpr Vec3 origin{-0.3, 0.2, 1};
constexpr Vec3 size{1.1, 1.7, 1.3};

/// A steady flow that is periodic in the box and vanishes on all its faces, and the force that keeps it.
/// With a(x) = sin^2(pi (x - origin) / size), and b(y), c(z) alike:
/// u = (a b' c', 2 a' b c', -3 a' b' c) / 8 and p = a b c - 1/8.
class Manufactured {
 public:
  static std::string velocity(int c, Cell derivatives = {}) {
    for (const int d : {X, Y, Z}) derivatives[d] += d == c ? 0 : 1;
    return fmt::format("({})*{}", Vec3{0.125, 0.25, -0.375}[c], product(derivatives));
  }

  static std::string pressure() { return product({}) + " - 1/8"; }

  static std::string force(int c) {
    std::string sum = product(along(c, 1));
    for (const int d : {X, Y, Z}) {
      sum +=
          fmt::format(" + {}*{} - {}*{}", velocity(d), velocity(c, along(d, 1)), viscosity, velocity(c, along(d, 2)));
    }
    return sum;
  }

 private:
  static Cell along(int d, int order) { return {d == X ? order : 0, d == Y ? order : 0, d == Z ? order : 0}; }

  static std::string product(Cell derivatives) {
    std::array<std::string, 3> factors;
    for (const int d : {X, Y, Z}) {
      factors[d] = fmt::format("({0} - (2*pi/{1})^{2}*cos(2*pi*({3} - ({4}))/{1} + {2}*pi/2))/2",
                               derivatives[d] == 0 ? 1 : 0, size[d], derivatives[d], "xyz"[d], origin[d]);
    }
    return fmt::format("({})", fmt::join(factors, "*"));
  }
};

class Convergence : public ModelTest {
 protected:
  void check_manufactured(std::vector<std::string> settings) {
    const auto vector = [](auto component) {
      return fmt::format(R"(["{}", "{}", "{}"])", component(X), component(Y), component(Z));
    };
    const std::string text = fmt::format(
        "grid = {{ origin = [{}], size = [{}] }}\nfluid = {{ viscosity = {}, force = {} }}\n"
        "initial.velocity = {}\ntime.end = 0.05",
        fmt::join(origin, ","), fmt::join(size, ","), viscosity, vector(Manufactured::force),
        vector([](int c) { return Manufactured::velocity(c); }));
    settings.emplace_back("grid.cells=[32,32,32]");
    const ModelOutcome coarse = run(text, settings);
    settings.emplace_back("grid.cells=[64,64,64]");
    const ModelOutcome fine = run(text, settings);
    for (const int c : {X, Y, Z}) {
      const std::string name{"uvw"[c]};
      expect_second_order(name, error(coarse, name, Manufactured::velocity(c)),
                          error(fine, name, Manufactured::velocity(c)));
    }
    expect_second_order("p", error(coarse, "p", Manufactured::pressure()), error(fine, "p", Manufactured::pressure()));
    if (world.is_root()) fmt::print("divergence {:.1e}\n", fine.results.at("max_divergence"));
    EXPECT_LT(fine.results.at("max_divergence"), 1e-11);
  }
};
ON_EACH_DEVICE(Convergence);

TEST_P(Convergence, StretchedInX) {
  check_manufactured({"grid.stretch.x=1.2", "boundary.y=periodic", "boundary.z=periodic"});
}

TEST_P(Convergence, StretchedInY) {
  check_manufactured({"grid.stretch.y=1.2", "boundary.x=periodic", "boundary.z=periodic"});
}

TEST_P(Convergence, StretchedInZ) {
  check_manufactured({"grid.stretch.z=1.2", "boundary.x=periodic", "boundary.y=periodic"});
}

TEST_P(Convergence, StretchedToOneSideOnEveryAxis) {
  check_manufactured({"grid.stretch={x='(s+s^2)/2', y='(3*s-s^2)/2', z='(exp(s)-1)/(exp(1)-1)'}"});
}

const std::string vortex = R"toml(
grid = { cells = [32, 32], size = ["pi", "pi"], stretch = { x = 1, y = "(s + s^2)/2" } }
fluid.viscosity = 0.05
initial.velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
boundary = { x = "free-slip", y = "free-slip" }
time.end = 1
)toml";

TEST_P(Convergence, DecayingVortexBetweenFreeSlipWalls) {
  const ModelOutcome coarse = run(vortex);
  const ModelOutcome fine = run(vortex, {"grid.cells=[64,64]"});
  for (const auto& [name, exact] : {std::pair{"u", "sin(x)*cos(y)*exp(-0.1*t)"},
                                    {"v", "-cos(x)*sin(y)*exp(-0.1*t)"},
                                    {"p", "(cos(2*x) + cos(2*y))/4*exp(-0.2*t)"}}) {
    expect_second_order(name, error(coarse, name, exact), error(fine, name, exact));
  }
}

TEST_P(Convergence, ThirdOrderInTime) {
  const auto velocity = [&](const char* dt) {
    return run(vortex, {"grid.cells=[12,12]", "initial.noise=0.5", "boundary.y_max.velocity=[1,0]", dt}).fields.at("u");
  };
  const std::vector<double> exact = velocity("time.dt=0.001");
  const double coarse = world.max(max_difference(velocity("time.dt=0.02"), exact));
  const double fine = world.max(max_difference(velocity("time.dt=0.01"), exact));
  EXPECT_NEAR(std::log2(coarse / fine), 3, 0.1);
}

}  // namespace
}  // namespace halocline
