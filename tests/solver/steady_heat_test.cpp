#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "solver/io/files.hpp"
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Settings = std::vector<std::string>;

const std::string block = R"(
  equation = "heat"
  grid = { cells = [13, 11, 12], size = [2, 3, 4] }
  material.conductivity = 2
)";

class SteadyConduction : public ModelTest {
 protected:
  ModelOutcome solve(const std::string& text, const Settings& settings = {}, int most_iterations = 45) {
    ModelOutcome outcome = run(text, settings);
    EXPECT_FALSE(outcome.clock.diverged) << fmt::format("{}", fmt::join(settings, " "));
    EXPECT_LE(outcome.results.at("iterations"), most_iterations) << fmt::format("{}", fmt::join(settings, " "));
    return outcome;
  }
};
ON_EACH_DEVICE(SteadyConduction);

TEST_P(SteadyConduction, NafemsT4) {
  EXPECT_NEAR(solve(*read_file("inputs/nafems_t4.toml"), {}, 1).results.at("probes.E.T"), 18.2538, 0.02);
}

TEST_P(SteadyConduction, PoissonExampleGivesWhatItsHeaderSays) {
  const auto results = solve(*read_file("inputs/poisson.toml"), {}, 1).results;
  EXPECT_NEAR(results.at("probes.centre.T"), 1, 1e-3);
  EXPECT_NEAR(results.at("heat_flux.y_max"), -4 / std::numbers::pi, 1e-3);
}

TEST_P(SteadyConduction, FullBlockHasItsOwnConductivityAndATortuosityOfOne) {
  for (const char* axis : {"x", "y", "z"}) {
    const auto results = solve(block, {fmt::format("boundary.through={}", axis), "grid.stretch.x=1.5"}, 1).results;
    EXPECT_NEAR(results.at("effective_conductivity"), 2, 1e-11);
    EXPECT_NEAR(results.at("tortuosity"), 1, 1e-11);
  }
}

TEST_P(SteadyConduction, LayersGiveTheHarmonicAndArithmeticMeans) {
  for (const double other : {7.0, 2e6, 2e-6, 2e-9}) {
    // The second layer is the middle third, so heat in equals heat out long before either is right.
    const std::string layers = fmt::format("phase=[{{where='abs(z - 2) < 2/3', conductivity={}}}]", other);
    const auto series = solve(block, {layers, "boundary.through=z"}).results;
    const double harmonic = 1 / (2.0 / 3 / 2 + 1.0 / 3 / other);
    EXPECT_NEAR(series.at("effective_conductivity") / harmonic, 1, other < 1e-8 ? 1e-6 : 1e-8) << other;
    EXPECT_NEAR(series.at("volume_fraction.phase_0"), 1.0 / 3, 1e-14);
    const auto parallel = solve(block, {layers, "boundary.through=x"}).results;
    EXPECT_NEAR(parallel.at("effective_conductivity") / (2.0 / 3 * 2 + other / 3), 1, 1e-8) << other;
    EXPECT_NEAR(parallel.at("tortuosity"), 1, 1e-8);
  }
}

TEST_P(SteadyConduction, LayersOfAStretchedGridAreWeightedByTheirWidths) {
  const auto results =
      solve(block, {"phase=[{where='z > 1', conductivity=50}]", "grid.stretch.z=s^2", "boundary.through=z"}).results;
  EXPECT_NEAR(results.at("effective_conductivity"), 4 / (1.0 / 2 + 3.0 / 50), 1e-7);
}

TEST_P(SteadyConduction, AnyTwoOppositeFacesGiveAnEffectiveConductivity) {
  const std::string layers = "phase=[{where='z > 2', conductivity=6}]";
  const auto with = [&](const std::string& low, const std::string& high, const std::string& other = "") {
    return solve(block, {layers, fmt::format("boundary={{z_min={{{}}}, z_max={{{}}}{}}}", low, high, other)}).results;
  };
  EXPECT_NEAR(with("temperature=290", "temperature=300").at("effective_conductivity"), 3, 1e-7);
  EXPECT_NEAR(with("heat_flux=5", "convection={h=3, ambient=1}").at("effective_conductivity"), 3, 1e-7);
  EXPECT_NEAR(with("heat_flux=5", "heat_flux=-5", ", x='periodic'").at("effective_conductivity"), 3, 1e-7);
  EXPECT_FALSE(with("temperature=1", "temperature=1").contains("effective_conductivity"));
  EXPECT_FALSE(with("temperature=1", "temperature=0", ", x_min={temperature=0}").contains("effective_conductivity"));
}

/// T = exp(x/2) sin(y + 1) cos(z), with k = 1 + a x^2, on a box that is stretched to one side and off the origin.
TEST_P(SteadyConduction, ManufacturedSolutionsAreOfSecondOrder) {
  const std::string exact = "exp(x/2)*sin(y+1)*cos(z)";
  const std::string text = fmt::format(R"toml(
    equation = "heat"
    [grid]
    size = [1.3, 0.9, 1.1]
    origin = [0.2, -0.3, 0.4]
    stretch = {{ x = "(s + s^2)/2", z = "(3*s - s^2)/2" }}
    [material]
    source = "((1 + a*x^2)*1.75 - a*x) * {0}"
    [boundary]
    x_min.temperature = "{0}"
    x_max.heat_flux = "(1 + a*x^2)/2 * {0}"
    y_min.heat_flux = "-(1 + a*x^2) * exp(x/2)*cos(y+1)*cos(z)"
    y_max.temperature = "{0}"
    z_min.temperature = "{0}"
    z_max.convection = {{ ambient = "{0} - (1 + a*x^2)/(2 + b*y) * exp(x/2)*sin(y+1)*sin(z)" }}
  )toml",
                                       exact);
  for (const auto& [a, b] : {std::pair{0, 0}, {3, 0}, {0, 1}}) {
    const auto error_on = [&, a = a, b = b](int n) {
      return error(solve(text,
                         {fmt::format("constants={{a={}, b={}}}", a, b), fmt::format("grid.cells=[{0},{0},{0}]", n),
                          a == 0 ? "material.conductivity=1" : "material.conductivity=1+a*x^2",
                          b == 0 ? "boundary.z_max.convection.h=2" : "boundary.z_max.convection.h=2+b*y"},
                         a + b == 0 ? 1 : 30),
                   "T", exact);
    };
    expect_second_order(fmt::format("steady heat, a = {}, b = {}", a, b), error_on(32), error_on(64));
  }
}

TEST_P(SteadyConduction, OneTemperatureEverywhereIsFoundThoughNoHeatFlows) {
  for (const char* conductivity : {"material.conductivity=2", "material.conductivity=1+x*y"}) {
    for (const char* level : {"0", "1", "300.1"}) {
      const std::string face = fmt::format("boundary.y_max.convection={{h=7, ambient={}}}", level);
      EXPECT_LT(error(solve(block, {conductivity, face}), "T", level), 1e-10);
    }
  }
}

TEST_P(SteadyConduction, NoFixedLevelGivesAMeanOfZero) {
  // The sources balance as integrals, but not as they are sampled.
  const Settings floating{"grid.cells=[8,6,40]", "boundary={x='periodic', z_max={heat_flux=32}}",
                          "material.source=-1.5*z^2"};
  for (const char* conductivity : {"material.conductivity=2", "material.conductivity=2+0*z"}) {
    Settings settings = floating;
    settings.emplace_back(conductivity);
    const ModelOutcome outcome = solve(block, settings);
    EXPECT_NEAR(outcome.results.at("mean_temperature"), 0, 1e-12);
    EXPECT_LT(error(outcome, "T", "z^4/16 - 3.2"), 0.02);
    EXPECT_THAT(outcome.remarks, HasSubstr("taken out evenly"));
  }
  EXPECT_LT(error(solve(block, {"boundary={x='periodic', y='periodic', z='periodic'}", "material.conductivity=2+0*z",
                                "material.source=sin(pi*z/2)*pi^2/2"}),
                  "T", "sin(pi*z/2)"),
            0.03);
}

TEST_P(SteadyConduction, EachFloatingBodyHasItsOwnMeanOfZero) {
  const ModelOutcome outcome =
      solve(block, {"grid.cells=[3,2,24]", "phase=[{where='abs(x - 1) < 0.1', conductivity=0}]",
                    "material.source=x*cos(pi*z/4)*pi^2/8"});
  EXPECT_LT(error(outcome, "T", "abs(x - 1) < 0.1 ? 0 : x*cos(pi*z/4)"), 0.003);
}

TEST_P(SteadyConduction, SourcesThatCannotBalanceAreRefusedWithTheImbalance) {
  const auto refusal = [&](const Settings& settings, const char* reason) {
    EXPECT_THAT([&] { run(block, settings); }, ThrowsMessage<BadInput>(HasSubstr(reason)));
  };
  refusal({"material.source=0.5"}, "imbalance is 12, or 100%");
  refusal({"material.source=0.5", "material.conductivity=1+x"}, "imbalance is 12, or 100%");
  refusal({"boundary={z_min={heat_flux=1}, z_max={heat_flux=-0.999}}"}, "imbalance is 0.006,");
  refusal(
      {"boundary.through=z", "phase=[{where='abs(z-2) < 1', conductivity=0}, {where='abs(z-2) < 0.4', source=1e-9}]"},
      "insulators enclose");
}

TEST_P(SteadyConduction, MultigridTakesPrimeSizesFlatCellsAndHighContrast) {
  const std::string grains = "phase=[{where='sin(9*x/a)*sin(11*y/b + 1)*sin(13*z/c + 2) > 0.2', conductivity='k'}]";
  const std::vector<Settings> grids{{"constants={a=1, b=1, c=1}"},
                                    {"constants={a=100, b=1, c=1}"},
                                    {"constants={a=1, b=1, c=0.01}"},
                                    {"constants={a=1, b=0.01, c=1}", "boundary.y=periodic"},
                                    {"constants={a=1, b=1, c=1}", "grid.stretch={x=3, y=2, z=3}"}};
  for (const Settings& grid : grids) {
    for (const char* contrast : {"constants.k=2e6", "constants.k=2e-6", "constants.k=0"}) {
      Settings settings{"grid={cells=[23,19,29], size=['a','b','c']}", grains, "boundary.through=z"};
      settings.append_range(grid);
      settings.emplace_back(contrast);
      const auto results = solve(block, settings).results;
      EXPECT_NEAR(results.at("heat_flux.z_min") / results.at("heat_flux.z_max"), -1, 1e-6);
      EXPECT_LT(results.at("residual"), 1e-8);
    }
  }
}

TEST_P(SteadyConduction, ThinAndPeriodicBoxesConverge) {
  for (const char* cells : {"[1,1,50]", "[50,1,6]", "[1,50,6]", "[2,2,7]", "[130,17,6]"}) {
    for (const char* sides : {"boundary={}", "boundary={x='periodic', y='periodic'}"}) {
      const ModelOutcome outcome = solve(
          block, {fmt::format("grid.cells={}", cells), sides, "boundary.through=z", "material.conductivity=2+0*x"});
      EXPECT_LT(error(outcome, "T", "1 - z/4"), 1e-7) << cells << sides;
    }
  }
}

/// Round-off alone leaves a residual far above the tolerance here.
TEST_P(SteadyConduction, GoodConductorInAHeatedPoorOneConvergesToRoundOff) {
  const auto results =
      solve(block, {"grid={cells=[200,200], size=[2,2]}", "boundary.y.temperature=0", "material.source=1",
                    "phase=[{where='abs(y - 1) < 0.5', conductivity=2e6, source=1}]", "probes.middle=[1,1]"})
          .results;
  EXPECT_NEAR(results.at("heat_flux.y_min"), -1, 1e-8);
  EXPECT_NEAR(results.at("probes.middle.T"), 0.1875, 1e-4);
}

TEST_P(SteadyConduction, UnitsChangeNoIteration) {
  const auto with = [&](double length, double conductivity, double temperature) {
    return solve(block,
                 {fmt::format("grid.size=[{0},{0},{0}]", length), fmt::format("material.conductivity={}", conductivity),
                  fmt::format("phase=[{{where='x + z < {}', conductivity={}}}]", 0.9 * length, 50 * conductivity),
                  fmt::format("boundary={{z_min={{temperature={}}}, z_max={{temperature=0}}}}", temperature)})
        .results;
  };
  const auto plain = with(1, 1, 1);
  for (const auto& results : {with(1e-8, 1e-18, 1e-40), with(1e6, 1e9, 1e40)}) {
    EXPECT_NEAR(results.at("iterations"), plain.at("iterations"), 1);
    EXPECT_NEAR(results.at("tortuosity"), plain.at("tortuosity"), 1e-7);
  }
}

TEST_P(SteadyConduction, StallIsNoSuccess) {
  for (const char* conductivity : {"material.conductivity=2", "material.conductivity=1+x*z"}) {
    const ModelOutcome outcome = run(block, {"boundary.through=z", conductivity, "solver.tolerance=1e-25"});
    EXPECT_TRUE(outcome.clock.diverged);
    EXPECT_LT(outcome.clock.step, 60);
    EXPECT_FALSE(outcome.results.contains("effective_conductivity"));
  }
  EXPECT_TRUE(
      run(block, {"boundary.through=z", "material.conductivity=1+x*z", "solver.max_iterations=2"}).clock.diverged);
}

TEST_P(SteadyConduction, FormulasAreCheckedWhereTheirPhaseIs) {
  const auto with = [&](const std::string& setting) { return run(block, {"boundary.through=z", setting}); };
  EXPECT_FALSE(with("phase=[{where='x > 1', conductivity='sqrt(x - 1)', source='log(x - 1)'}]").clock.diverged);
  EXPECT_THAT([&] { with("material.conductivity=x-1"); },
              ThrowsMessage<BadInput>(HasSubstr("material.conductivity must be finite and zero or more")));
  EXPECT_THAT([&] { with("material.source=log(z-3)"); },
              ThrowsMessage<BadInput>(HasSubstr("material.source must be finite")));
  EXPECT_THAT([&] { with("boundary.x.convection={h='z-1', ambient=0}"); },
              ThrowsMessage<BadInput>(HasSubstr("zero or more")));
}

}  // namespace
}  // namespace halocline
