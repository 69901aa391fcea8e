// Laminar flows with closed forms, and the onset of convection.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "solver/io/files.hpp"
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

using std::numbers::pi;

class Laminar : public ModelTest {
 protected:
  static std::string example(const std::string& name) { return read_file("inputs/" + name + ".toml").value_or(""); }
};
ON_EACH_DEVICE(Laminar);

TEST_P(Laminar, SquareDuctFollowsItsSeries) {
  // For a unit ratio of force to viscosity, in the unit square.
  double mean = 1.0 / 12;
  std::string profile = "y*(1 - y)/2";
  for (int n = 1; n < 200; n += 2) {
    const double k = n * pi;
    mean -= 16 * std::tanh(k / 2) / std::pow(k, 5);
    profile += fmt::format("-4/{0}^3*sin({0}*y)*cosh({0}*(z-.5))/cosh({0}/2)", k);
  }
  const ModelOutcome coarse = run(example("square_duct"), {"grid.cells=[4,32,32]"});
  const ModelOutcome fine = run(example("square_duct"));
  const std::string exact = fmt::format("({})/{}", profile, mean);
  const auto force_error = [&](const ModelOutcome& outcome) {
    return std::abs(outcome.results.at("bulk_force.x") * 100 * mean - 1);
  };
  expect_second_order("u", error(coarse, "u", exact), error(fine, "u", exact));
  expect_second_order("force", force_error(coarse), force_error(fine));
  EXPECT_LT(force_error(fine), 0.001);
  EXPECT_NEAR(4 * fine.results.at("wall_shear.y_min.x"), fine.results.at("bulk_force.x"), 1e-8);
}

TEST_P(Laminar, OscillatingWallFollowsStokes) {
  const std::string wave = "exp(-5*y)*cos(5*t - 5*y)";
  const std::string text = fmt::format(R"(
    grid = {{ size = [1, 1], stretch.y = '(s + s^2)/2' }}
    fluid.viscosity = 0.1
    initial.velocity = ['{0}', 0]
    boundary = {{ x = 'periodic', y_min.velocity = ['cos(5*t)', 0], y_max.velocity = ['{0}', 0] }}
    time.end = 2)",
                                       wave);
  for (const std::string mode : {"none", "y", "all"}) {
    const bool is_explicit = mode == "none";
    const ModelOutcome coarse =
        run(text, {"time.implicit=" + mode, "grid.cells=[2,32]", is_explicit ? "time.cfl=0.9" : "time.dt=0.04"});
    const ModelOutcome fine =
        run(text, {"time.implicit=" + mode, "grid.cells=[2,64]", is_explicit ? "time.cfl=0.9" : "time.dt=0.02"});
    const auto shear_error = [&](const ModelOutcome& outcome) {
      return std::abs(outcome.results.at("wall_shear.y_min.x") - 0.5 * (std::sin(10) - std::cos(10)));
    };
    expect_second_order(mode + ", u", error(coarse, "u", wave), error(fine, "u", wave));
    expect_second_order(mode + ", shear", shear_error(coarse), shear_error(fine));
  }
}

TEST_P(Laminar, PoiseuilleFlowKeepsItsProfileToAnOutletOnEachFace) {
  for (int outlet = 0; outlet < face_count; ++outlet) {
    const int along = outlet / 2;
    const int across = (along + 1 + outlet % 2) % 3;
    const int sign = 2 * (outlet % 2) - 1;
    const std::string profile = fmt::format("{0}*6*{1}*(1 - {1})", sign, "xyz"[across]);
    const auto solve = [&](int cells) {
      std::array<std::string, 3> velocity{"0", "0", "0"};
      velocity[along] = "'" + profile + "'";
      Cell counts{2, 2, 4};
      counts[along] = counts[across] = cells;
      return run(fmt::format(R"(
        grid = {{ cells = [{0}], size = [1, 1, 1], stretch = {{ {1} = '(s + s^2)/2', {2} = 0.8 }} }}
        fluid.viscosity = 0.1
        boundary = {{ {3} = 'periodic', {1}_{4} = 'outflow', {1}_{5}.velocity = [{6}] }}
        time = {{ steady = 1e-7, end = 100, implicit = 'all' }})",
                             fmt::join(counts, ","), "xyz"[along], "xyz"[across], "xyz"[3 - along - across],
                             sign > 0 ? "max" : "min", sign > 0 ? "min" : "max", fmt::join(velocity, ",")));
    };
    const ModelOutcome coarse = solve(24);
    const ModelOutcome fine = solve(48);
    const std::string name{"uvw"[along]};
    EXPECT_LT(fine.clock.time, 100);
    expect_second_order(fmt::format("outlet {}", outlet), error(coarse, name, profile), error(fine, name, profile));
  }
}

TEST_P(Laminar, DevelopingChannelEndsInPoiseuilleFlow) {
  if (world.size() > 1) GTEST_SKIP() << "reads the whole outlet";
  const ModelOutcome outcome = run(example("developing_channel"));
  const auto& [x, flat, y] = outcome.setup.grid.axes;
  for (int j = 0; j < y.cells(); ++j) {
    const Index last = Index{j + 1} * x.cells() - 1;
    const double height = y.position(j, false);
    EXPECT_NEAR(outcome.fields.at("u")[last], 6 * height * (1 - height), 0.003);
    EXPECT_NEAR((outcome.fields.at("p")[last - 1] - outcome.fields.at("p")[last]) / x.gap(x.cells() - 2), 0.24, 0.0012);
  }
}

// Chandrasekhar 1961, Hydrodynamic and Hydromagnetic Stability.
TEST_P(Laminar, ConvectionSetsInAtTheCriticalRayleighNumber) {
  const auto growth_rate = [&](int rayleigh) {
    const auto energy = [&](double end) {
      return run(example("rayleigh_benard"),
                 {fmt::format("constants.Ra={}", rayleigh), fmt::format("time.end={}", end), "time.steady=0"})
          .results.at("kinetic_energy");
    };
    return std::log(energy(2) / energy(1)) / 2;
  };
  const double below = growth_rate(1690);
  const double above = growth_rate(1730);
  const double onset = std::lerp(1690, 1730, below / (below - above));
  if (world.is_root()) fmt::print("growth rates {:.4f} and {:.4f}, onset {:.2f}\n", below, above, onset);
  EXPECT_LT(below, 0);
  EXPECT_GT(above, 0);
  EXPECT_NEAR(onset / 1707.76, 1, 0.005);
}

// Hortmann, Peric and Scheuerer 1990, IJNMF 11, 189.
TEST_P(Laminar, HeatedCavityHasThePublishedNusseltNumbers) {
  const auto check = [&](double rayleigh, double expected, std::vector<std::string> settings, double agreement) {
    settings.push_back(fmt::format("constants.Ra={}", rayleigh));
    const ModelOutcome outcome = run(example("heated_cavity"), settings);
    const double hot = outcome.results.at("heat_flux.x_min") * std::sqrt(rayleigh * 0.71);
    const double cold = -outcome.results.at("heat_flux.x_max") * std::sqrt(rayleigh * 0.71);
    if (world.is_root()) {
      fmt::print("{}: Nusselt {:.5f}, {:+.3f}%; cold wall {:+.1e}\n", fmt::join(settings, " "), hot,
                 100 * (hot / expected - 1), cold / hot - 1);
    }
    EXPECT_NEAR(hot / expected, 1, 0.005);
    EXPECT_NEAR(cold / hot, 1, agreement);
  };
  check(1e4, 2.24475, {}, 1e-9);
  check(1e5, 4.52164, {}, 1e-9);
  check(1e6, 8.82513, {}, 1e-9);
  check(1e5, 4.52164, {"precision=single", "time.end=90"}, 1e-4);
  check(1e5, 4.52164, {"time.implicit=none", "grid.cells=[48,48]", "time.steady=1e-5"}, 1e-9);
}

}  // namespace
}  // namespace halocline
