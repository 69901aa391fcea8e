#include <fmt/format.h>
#include <gmock/gmock.h>

#include "solver/case/changes.hpp"
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

using Settings = std::vector<std::string>;

const std::string block = R"toml(
  equation = "heat"
  grid = { cells = [9, 8, 12], size = [2, 3, 4] }
  material = { conductivity = 2, heat_capacity = 5 }
  initial.temperature = "sin(3*x + y*z)"
)toml";

/// Each of the ways to give the conductivity 2: they take different kernels and solvers.
const Settings uniform_materials{"material.conductivity=2", "phase=[{where='x < -1', source='x'}]",
                                 "phase=[{where='x < -1', conductivity=1}]", "material.conductivity=2+0*x"};

Settings operator+(Settings settings, const std::string& more) {
  settings.push_back(more);
  return settings;
}

class TransientConduction : public ModelTest {
 protected:
  /// The temperature after these batches of steps, and the results.
  std::pair<std::vector<std::byte>, Results> after(const Settings& settings, const std::vector<int>& batches) {
    const Case setup = parse_case(block, "test", settings);
    return on_device([&](auto& link) {
      const auto model = make_model(link, setup);
      model->start({});
      for (const int steps : batches) model->advance(steps);
      std::vector<std::byte> bytes;
      model->snapshot({}).front().values.for_each_piece(
          [&](const StoredPlanes& piece) { bytes.append_range(piece.bytes); });
      return std::pair{bytes, model->results()};
    });
  }

  double difference(const ModelOutcome& one, const ModelOutcome& other) const {
    double largest = max_difference(one.fields.at("T"), other.fields.at("T"));
    largest = max_or_nan(largest, std::abs(one.results.at("mean_temperature") - other.results.at("mean_temperature")));
    return world.max(std::isnan(largest) ? unlimited : largest);
  }
};
ON_EACH_DEVICE(TransientConduction);

const std::vector<Settings> boxes{
    {"grid.cells=[131,59,17]",
     "boundary={x_min={temperature=1}, x_max={heat_flux=3}, y={convection={h=4, ambient=-1}}, z_max={temperature=2}}"},
    {"grid.cells=[64,32,15]", "boundary={x_max={temperature=1}, y_min={heat_flux=-2}, z_min={temperature=2}}"},
    {"grid.cells=[70,33,7]", "boundary={x='periodic', y='periodic', z='periodic'}"},
    {"grid.cells=[2,1,6]", "boundary={x='periodic', y={temperature=1}}"},
    {"grid={cells=[150,41], size=[2,3]}", "initial.temperature=sin(3*x*y)",
     "boundary={x={temperature=1}, y_max={heat_flux=1}}"}};

/// Uniform solids in which all else varies.
const std::vector<Settings> varied_boxes{
    {"grid.cells=[131,59,17]", "grid.stretch={x=1, y='(2*s + s^2)/3', z=1.5}", "material.source=x*y - z^2",
     "boundary={x_min={temperature='y + z*sin(900*t)'}, x_max={heat_flux='y*z'}, y_max={temperature='x*z*t'}, "
     "y_min={convection={h=4, ambient='x - z + 50*t'}}, z_min={heat_flux='1e3*t'}, z_max={temperature='x - y*t'}}"},
    {"grid.cells=[70,24,12]", "phase=[{where='x*y > z', source='20*cos(300*t)'}, {where='z > 3.5', source=-9}]",
     "boundary={x='periodic', y={temperature='x*z + t'}, z='periodic'}"},
    {"grid.cells=[66,35,6]", "material.source=x + y*z", "boundary={x='periodic', y='periodic', z='periodic'}"},
    {"grid.cells=[2,3,7]", "material.source=t", "boundary={x={temperature='y*z'}, y={heat_flux='x*z*t'}}"},
    {"grid={cells=[150,41], size=[2,3], stretch.y=1}", "initial.temperature=sin(3*x*y)", "material.source=x*y",
     "boundary={x={temperature='y*t'}, y_max={heat_flux='x + t'}}"}};

TEST_P(TransientConduction, GroupingStepsIntoPassesChangesNoBit) {
  for (const auto& group : {boxes, varied_boxes}) {
    for (const Settings& box : group) {
      for (const char* precision : {"precision=double", "precision=single"}) {
        Settings settings{precision, "material.source=7", "time.steps=14"};
        settings.append_range(box);
        EXPECT_TRUE(after(settings, std::vector(14, 1)) == after(settings, {4, 5, 3, 2})) << box[0] << precision;
      }
    }
  }
}

TEST_P(TransientConduction, PassesAgreeWithSingleStepsWhereAllElseVaries) {
  for (const Settings& box : varied_boxes) {
    const Settings settings = box + "time.steps=11";
    const ModelOutcome single_steps = run(block, settings + uniform_materials.back());
    EXPECT_LT(difference(run(block, settings), single_steps), 1e-13) << box[0];
    EXPECT_LT(difference(run(block, settings + "precision=single"), single_steps), 3e-6) << box[0];
  }
}

TEST_P(TransientConduction, AllKernelsAndSolversAgree) {
  for (const Settings& box : boxes) {
    for (const auto& [time, tolerance] : {std::pair{"time={steps=7}", 1e-13}, {"time={dt=0.4, end=0.5}", 1e-7}}) {
      const Settings settings = box + "material.source=7" + time;
      const ModelOutcome uniform = run(block, settings);
      for (const std::string& material : uniform_materials) {
        EXPECT_LT(difference(run(block, settings + material), uniform), tolerance) << box[0] << time << material;
        EXPECT_LT(difference(run(block, settings + material + "precision=single"), uniform), 3e-6)
            << box[0] << time << material;
      }
    }
  }
}

/// Short enough for compute-sanitizer.
TEST_P(TransientConduction, EveryKernelKeepsAConstant) {
  for (const char* grid : {"grid.cells=[35,18,7]", "grid={cells=[131,7], size=[1,1]}"}) {
    for (const char* time : {"time.steps=2", "time={steps=1, dt=1}"}) {
      for (const std::string& material : uniform_materials) {
        const Settings settings{grid, time, material, "initial.temperature=2", "boundary.y.temperature=2"};
        EXPECT_LT(error(run(block, settings), "T", "2"), 1e-14);
      }
    }
  }
}

TEST_P(TransientConduction, ModeDecaysByTheSchemesOwnFactors) {
  const double eigenvalue = 0.4 * std::pow(2 * std::sin(std::numbers::pi / 24) * 3, 2);
  const Settings mode{"initial.temperature=sin(pi*z/4)", "boundary.z.temperature=0", "time.steps=6"};
  const auto expect_factor = [&](double dt, double factor) {
    const std::string exact = fmt::format("{}*sin(pi*z/4)", std::pow(factor, 6));
    EXPECT_LT(error(run(block, mode + fmt::format("time.dt={}", dt)), "T", exact), 1e-14) << dt;
  };
  const double limit = 1 / (0.8 * (4.5 * 4.5 + 64.0 / 9 + 9));
  expect_factor(limit, 1 - limit * eigenvalue);
  for (const double dt : {1.001 * limit, 2.0, 1e9}) {
    const double weight = 1 - std::sqrt(0.5);
    expect_factor(dt, (1 - (1 - 2 * weight) * dt * eigenvalue) / std::pow(1 + weight * dt * eigenvalue, 2));
  }
}

/// T = cos(2t) exp(x/2) sin(y + 1), with k = 1 + a x^2 and C = 2 + a y.
TEST_P(TransientConduction, ManufacturedSolutionsAreOfSecondOrder) {
  const std::string exact = "cos(2*t)*exp(x/2)*sin(y+1)";
  const std::string text = fmt::format(R"toml(
    equation = "heat"
    grid = {{ size = [1.3, 0.9], origin = [0.2, -0.3], stretch.x = "(2*s + s^2)/3" }}
    initial.temperature = "{0}"
    time.end = 0.5
    [material]
    source = "((1 + a*x^2)*0.75 - a*x) * {0} - (2 + a*y)*2*sin(2*t)*exp(x/2)*sin(y+1)"
    [boundary]
    x_min.temperature = "{0}"
    x_max.heat_flux = "(1 + a*x^2)/2 * {0}"
    y_min.temperature = "{0}"
    y_max.convection = {{ h = 2, ambient = "{0} + (1 + a*x^2)/2 * cos(2*t)*exp(x/2)*cos(y+1)" }}
  )toml",
                                       exact);
  for (const int a : {0, 1}) {
    for (const bool is_implicit : {false, true}) {
      const auto error_on = [&](int n) {
        const Settings settings{fmt::format("constants.a={}", a), fmt::format("grid.cells=[{0},{0}]", n),
                                a == 0 ? "material.conductivity=1" : "material.conductivity=1+x^2",
                                a == 0 ? "material.heat_capacity=2" : "material.heat_capacity=2+y"};
        return error(run(text, is_implicit ? settings + fmt::format("time.dt=2/{}", n) : settings), "T", exact);
      };
      expect_second_order(fmt::format("heat in time, a = {}, implicit = {}", a, is_implicit), error_on(20),
                          error_on(40));
    }
  }
}

TEST_P(TransientConduction, HeatIsConservedAmongPhases) {
  // The phases' capacities are equal, so the mean temperature measures the heat.
  const Settings settings{"initial.temperature=3", "boundary.y_min.heat_flux=6", "time.end=0.5",
                          "phase=[{where='z > 2', conductivity=300, source='20*t'}, "
                          "{where='z > 3 && y > 1.5', conductivity=0, source='8*x*t'}]"};
  const double gained = 6 * 8 * 0.5 + (20 * 9 + 8 * 3) * 0.125;
  for (const char* step : {"time.cfl=1", "time.dt=0.07"}) {
    EXPECT_NEAR(run(block, settings + step).results.at("mean_temperature"), 3 + gained / 24 / 5, 1e-8) << step;
  }
}

TEST_P(TransientConduction, ExplicitStepsAreStableAtTheirLimitBesideAir) {
  const ModelOutcome outcome =
      run(block, {"phase=[{where='sin(7*x + 5*y + 9*z) > 0', conductivity=0.01, heat_capacity=0.001}]",
                  "boundary.x.temperature=0", "grid.stretch.z=1.5", "time={steps=400, cfl=1}"});
  EXPECT_LT(error(outcome, "T", "0"), 1);
}

TEST_P(TransientConduction, StepsFollowASourceThatConductionWouldNot) {
  const ModelOutcome outcome =
      run(block, {"material={conductivity=1e-9, source='cos(20*t)'}", "initial.temperature=0", "time.end=1"});
  EXPECT_LT(error(outcome, "T", "sin(20*t)/20"), 5e-4);
}

TEST_P(TransientConduction, SinglePrecisionKeepsAConstant) {
  for (const std::string& material : uniform_materials) {
    const Settings settings{"precision=single", "initial.temperature=293.125", "boundary.x.temperature=293.125",
                            "time.steps=50"};
    EXPECT_EQ(error(run(block, settings + material), "T", "293.125"), 0) << material;
  }
}

TEST_P(TransientConduction, ImplicitStepsGoOnWhereNothingIsLeftToChange) {
  for (const char* level : {"0", "300"}) {
    const ModelOutcome outcome = run(block, {"phase=[{where='z > 2', conductivity=2e6}]", "time={dt=1e9, steps=40}",
                                             fmt::format("boundary.z_min.temperature={}", level)});
    EXPECT_FALSE(outcome.clock.diverged) << level;
    EXPECT_LT(error(outcome, "T", level), 1e-10);
  }
}

TEST_P(TransientConduction, RunEndsOnceItIsSteady) {
  for (const char* step : {"time.cfl=0.9", "time.dt=1"}) {
    const ModelOutcome outcome = run(block, {"boundary.through=z", "time.steady=1e-9", step});
    EXPECT_EQ(outcome.clock.step % 10, 0);
    EXPECT_LT(error(outcome, "T", "1 - z/4"), 1e-8);
  }
}

}  // namespace
}  // namespace halocline
