#include "solver/case/case.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "comm/world.hpp"
#include "solver/case/changes.hpp"

namespace halocline {
namespace {

using Flow = FaceCondition::Flow;
using Heat = FaceCondition::Heat;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string channel = R"([constants]
a_half = "whole / 2"
whole = 2

[grid]
cells = [8, 6, "5*whole"]
size = ["4*pi", 1, "whole"]
origin = [0, 0, "-a_half"]
stretch.z = 1.8

[fluid]
viscosity = "1/100"
bulk_velocity.x = 1

[boundary]
x = "periodic"
z_max = { velocity = [1, 2, 0] }
y = "Free-Slip"

[time]
end = 1
cfl = 0.5
)";

Case parse(const std::vector<std::string>& overrides = {}) { return parse_case(channel, "c.toml", overrides); }

Vec3 velocity_on(const Case& setup, Face face) {
  const auto& values = setup.condition(face).values;
  return {values[X].value(), values[Y].value(), values[Z].value()};
}

TEST(Case, ReadsFormulasConditionsAndDefaults) {
  const Case setup = parse();
  EXPECT_EQ(setup.grid.cells(), 480);
  EXPECT_EQ(setup.grid.axes[X].length(), 4 * std::numbers::pi);
  EXPECT_NEAR(setup.grid.axes[Z].faces[1], std::tanh(1.8 * -0.8) / std::tanh(1.8), 1e-15);
  EXPECT_EQ(setup.fluid.viscosity, 0.01);
  EXPECT_EQ(setup.fluid.bulk_velocity[X], 1);
  EXPECT_EQ(setup.condition({Y, 0}).flow, Flow::free_slip);
  EXPECT_EQ(setup.condition({Y, 1}).flow, Flow::free_slip);
  EXPECT_EQ(setup.condition({Z, 0}).flow, Flow::given);
  EXPECT_EQ(velocity_on(setup, {Z, 1}), (Vec3{1, 2, 0}));
  EXPECT_EQ(setup.output.fields.cadence.unit, Cadence::Unit::last_step);
  EXPECT_EQ(setup.output.checkpoint.unit, Cadence::Unit::minutes);
  EXPECT_EQ(setup.output.checkpoint.interval, 30);
  EXPECT_EQ(setup.output.checkpoints_kept, 2);
}

TEST(Case, StretchedAxisIsKnownToMirror) {
  for (int cells = 2; cells < 1100; cells += 29) {
    for (const char* stretch : {"0.3", "1.6", "3.5", "(1 - cos(pi*s))/2", "(s + s^2)/2"}) {
      const Axis axis =
          parse({"grid.cells=[8,6," + std::to_string(cells) + "]", std::string("grid.stretch.z=") + stretch})
              .grid.axes[Z];
      EXPECT_EQ(axis.symmetric, std::string(stretch) != "(s + s^2)/2") << cells << " cells, " << stretch;
      EXPECT_EQ(axis.width(0) == axis.width(cells - 1), axis.symmetric);
    }
  }
}

TEST(Case, TwoDimensionalCaseLiesInXAndZ) {
  const Case setup = parse_case(R"(
    grid = { cells = [4, 6], size = [1, 2] }
    fluid = { viscosity = 1, force = [3, 5] }
    boundary.x_min.velocity = [0, 7]
    time.steps = 1)",
                                "flat.toml");
  EXPECT_TRUE(setup.grid.axes[Y].is_flat());
  EXPECT_EQ(setup.grid.axes[Z].cells(), 6);
  EXPECT_EQ(setup.grid.axis_name(Z), "y");
  EXPECT_EQ(setup.fluid.force[Z].value(), 5);
  EXPECT_EQ(velocity_on(setup, {X, 0}), (Vec3{0, 0, 7}));
}

TEST(Case, OverridesTakeValuesWordsAndFormulas) {
  const Case setup = parse({"constants.whole=4", "fluid.viscosity=1/whole", "boundary.y=periodic",
                            "output.fields=false", "initial.velocity=['z<=0?1:2',0,0]", "output.history={time=2}"});
  EXPECT_EQ(setup.grid.axes[Z].cells(), 20);
  EXPECT_EQ(setup.fluid.viscosity, 0.25);
  EXPECT_TRUE(setup.grid.axes[Y].periodic);
  EXPECT_EQ(Formula::Evaluator(setup.initial.values[X])({0, 0, 1}), 2);
  EXPECT_EQ(setup.output.fields.cadence.unit, Cadence::Unit::never);
  EXPECT_EQ(setup.output.history.unit, Cadence::Unit::time);
}

TEST(Case, OverrideDisplacesItsAlternative) {
  const Case fixed = parse_case(parse().text, "as run", {"time.dt=0.01", "output.checkpoint.steps=5"});
  EXPECT_EQ(fixed.time.dt, 0.01);
  EXPECT_EQ(fixed.output.checkpoint.unit, Cadence::Unit::steps);
  EXPECT_FALSE(parse_case(fixed.text, "as run", {"time.cfl=0.5"}).time.dt);

  const Case moved =
      parse({"output.slices.a.x=0", "output.slices.a.y=0", "statistics.every.steps=2", "statistics.every.time=1"});
  EXPECT_EQ(moved.output.slices.at(0).plane.value().axis, Y);
  EXPECT_EQ(moved.statistics.value().every.unit, Cadence::Unit::time);
}

TEST(Case, CaseAsRunReadsBackTheSame) {
  const Case setup = parse({"fluid.viscosity=0.1234567890123456789", "time.end=1e22", "initial.noise=1e-7"});
  const Case again = parse_case(setup.text, "as run");
  EXPECT_EQ(again.text, setup.text);
  EXPECT_EQ(again.fluid.viscosity, setup.fluid.viscosity);
  EXPECT_THAT(setup.text, HasSubstr("seed = 1"));
  EXPECT_EQ(parse_case(parse({"time.end=1e15"}).text, "as run").time.end, 1e15);
}

TEST(Case, ChangesIgnoreSpelling) {
  EXPECT_TRUE(changes_between(parse(), parse({"time.end=1.0", "boundary.y=free-slip", "initial.seed=1"})).empty());
  const auto changes = changes_between(parse(), parse({"time.end=2", "constants.whole=4"}));
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].description, "constants.whole was 2 and is now 4");
  EXPECT_TRUE(changes[0].alters_result());
  EXPECT_FALSE(changes[1].alters_result());
}

TEST(Case, UnknownKeyGivesFileLineAndNearestKey) {
  EXPECT_THAT([] { parse_case(channel + "step = 3", "c.toml"); },
              ThrowsMessage<BadInput>(HasSubstr("c.toml:23: time.step is an unknown key. Did you mean 'steps'?")));
}

TEST(Case, MissingKeysAndBrokenTomlAreNamed) {
  const auto refused = [](const char* message) { return ThrowsMessage<BadInput>(HasSubstr(message)); };
  EXPECT_THAT([] { parse_case("", "c.toml"); }, refused("c.toml: grid.cells is missing"));
  EXPECT_THAT([] { parse_case("\n[grid", "c.toml"); }, refused("c.toml:2: is not valid TOML"));
  EXPECT_THAT([] { parse_case(channel + "dt = 1", "c.toml"); }, refused("c.toml:22: time.cfl is for an adaptive"));
  EXPECT_THAT([] { require_slabs(parse(), 6); }, refused("at most 5 ranks"));
}

TEST(Case, BadValuesNameTheKeyAndWhatIsAllowed) {
  const std::vector<std::pair<const char*, const char*>> table{
      {"fluid.viscocity=1", "--set: fluid.viscocity is an unknown key. Did you mean 'viscosity'?"},
      {"fluid.viscosity=-1", "fluid.viscosity must be zero or positive, not -1"},
      {"fluid.viscosity=nan", "fluid.viscosity must be finite"},
      {"fluid.viscosity=1/0", "fluid.viscosity must be finite"},
      {"fluid.viscosity=true", "fluid.viscosity must be a number"},
      {"fluid.viscosity=1/Re", "'Re' is not known here; the names allowed are pi, a_half, whole"},
      {"fluid.viscosity=x", "'x' is not known here"},
      {"fluid.viscosity=0,5", "decimals take a point"},
      {"fluid.viscosity=2**3", "a power is written ^"},
      {"fluid.viscosity=(1", "fluid.viscosity = \"(1\" is neither a number nor a valid formula"},
      {"fluid.viscosity=", "fluid.viscosity"},
      {"fluid.force=[0,0]", "fluid.force must be a list of 3 values"},
      {"fluid.bulk_velocity.z=1", "fluid.bulk_velocity.z needs boundary.z = \"periodic\""},
      {"fluid.diffusivity=-1", "fluid.diffusivity must be zero or positive"},
      {"fluid.buoyancy=[0,0,1]", "fluid.buoyancy needs fluid.diffusivity"},
      {"initial.temperature=1", "initial.temperature needs fluid.diffusivity"},
      {"boundary.z_max.heat_flux=1", "boundary.z_max.heat_flux needs fluid.diffusivity"},
      {"precision=half", R"(precision must be "double" or "single")"},
      {"time.implicit=y", R"(time.implicit must be "none" or "z" or "all")"},
      {"time.steady=-1", "time.steady must be zero or positive"},
      {"initial.velocity=['x=1',0,0]", "a comparison is written =="},
      {"grid.cells=[8,6,1]", "grid.cells[2] must be a whole number from 2 to"},
      {"grid.cells=[8.5,6,4]", "grid.cells[0] must be a whole number"},
      {"grid.cells=[8]", "grid.cells must be a list of 2 or 3 values"},
      {"grid.cells=[100000,30000,4]", "plane has at most"},
      {"grid.size=[1,0,1]", "grid.size[1] must be positive"},
      {"grid.size=[2*pi,1,1]", "formulas in a list quoted"},
      {"grid.stretch.x=1", "because this axis is periodic"},
      {"grid.stretch.z=2*s", "1 at s = 1"},
      {"grid.stretch.z=s+sin(2*pi*s)", "faces rise"},
      {"grid.stretch.z=100", "faces rise"},
      {"grid.stretch=1", "grid.stretch must be a table with the keys x, y, z"},
      {"boundary.y=wall", R"(boundary.y must be "periodic" or "no-slip" or "free-slip" or "outflow", not "wall")"},
      {"boundary.z=periodic", "boundary.z_max cannot be given"},
      {"boundary.z_min=periodic", R"(Give both faces as boundary.z = "periodic")"},
      {"boundary.z_min=wall", R"(boundary.z_min must be "no-slip" or "free-slip")"},
      {"boundary.z_min.velocity=['s',0,0]", "the names allowed are x, y, z, t, pi"},
      {"constants.whole=a_half", "defined through itself"},
      {"constants.x=1", "constants.x needs another name"},
      {"time.cfl=1.5", "time.cfl must be above 0 and at most 1"},
      {"time.dt=0", "time.dt must be positive"},
      {"time.steps=-1", "time.steps must be a whole number, 0 or more"},
      {"output.history=10", "output.history must be { steps = N }"},
      {"output.fields={steps=1,time=1}", "one of steps, time and minutes"},
      {"output.checkpoint.keep=0", "output.checkpoint.keep must be a whole number from 1"},
      {"equation=heat", "fluid is for equation = \"flow\""},
      {"material.conductivity=1", "material is for equation = \"heat\""},
      {"statistics.start=-1", "statistics.start must be"},
      {"statistics.every=3", "statistics.every must be { steps = N } or { time = T }"},
      {"statistics.every={minutes=1}", "statistics.every must be { steps = N } or { time = T }"},
      {"statistics.spectra=['z']", "must be a periodic axis"},
      {"statistics.evry={steps=1}", "Did you mean 'every'"},
      {"output.fields.variables=['T']", R"(must be "Q" or "p" or "u")"},
      {"output.fields.variables=[]", "must be a list with some of"},
      {"output.slices.mid={steps=1}", "output.slices.mid must be a table with one of x, y, z"},
      {"output.slices.mid={x=0,y=0}", "output.slices.mid must be a table with one of x, y, z"},
      {"output.slices.mid={x=1e9}", "output.slices.mid.x must be in the box"},
      {"output.slices={'../up'={x=0}}", "needs a name of letters"},
      {"boundary.through=z", "needs fluid.diffusivity"},
      {"time", "must be KEY=VALUE"},
      {"=1", "must be a dotted key"}};
  for (const auto& row : table) {
    EXPECT_THAT([&] { parse({row.first}); }, ThrowsMessage<BadInput>(HasSubstr(row.second))) << row.first;
  }
}

TEST(Case, BadHeatConditionsAreNamed) {
  const std::vector<std::pair<const char*, const char*>> table{
      {"boundary.z_min={temperature=1,heat_flux=0}", "heat_flux cannot be given together with boundary.z_min.temp"},
      {"boundary.z_min.convection={h='x',ambient=0}", "boundary.z_min.convection.h = \"x\" is neither a number"},
      {"boundary.z_min.convection={h=-1,ambient=0}", "convection.h must be zero or positive"},
      {"boundary.z_min.convection={h=1}", "convection.ambient is missing"},
      {"boundary.z_min.convection={h=1,ambient=0}", "needs a fluid.diffusivity above 0"},
      {"boundary.z_min.heat_flux=1", "needs a fluid.diffusivity above 0"}};
  for (const auto& row : table) {
    EXPECT_THAT([&] { parse({"fluid.diffusivity=0", row.first}); }, ThrowsMessage<BadInput>(HasSubstr(row.second)));
  }
}

TEST(Case, FaceTakesWhatItDoesNotSayFromItsAxis) {
  const Case setup = parse(
      {"fluid.diffusivity=1", "boundary.y_min.temperature=2", "boundary.z={heat_flux=3}", "boundary.z_min=outflow"});
  EXPECT_EQ(setup.condition({Y, 0}).flow, Flow::free_slip);
  EXPECT_EQ(setup.condition({Y, 0}).heat, Heat::temperature);
  EXPECT_EQ(setup.condition({Z, 0}).values[Temperature].value(), 3);
  EXPECT_EQ(setup.condition({Z, 1}).values[Temperature].value(), 3);
  EXPECT_EQ(parse({"fluid.diffusivity=1", "boundary.z_min=outflow"}).condition({Z, 0}).heat, Heat::outflow);
}

TEST(Case, OverrideOfAFaceKeepsItsVelocityAndDisplacesItsHeat) {
  const Case setup = parse({"fluid.diffusivity=1", "boundary.y.temperature=2", "boundary.y.heat_flux=1"});
  EXPECT_EQ(setup.condition({Y, 1}).flow, Flow::free_slip);
  EXPECT_EQ(setup.condition({Y, 1}).heat, Heat::flux);
}

TEST(Formula, FollowsMathematicalConvention) {
  const auto value = [](const char* text) { return Formula(text, {}, {}).value(); };
  EXPECT_EQ(value("-2^2"), -4);
  EXPECT_EQ(value("2^3^2"), 512);
  EXPECT_EQ(value("1/2"), 0.5);
  EXPECT_DOUBLE_EQ(value("log(exp(2))"), 2);
  EXPECT_EQ(Formula::Evaluator(Formula("exp(-x^2)", {}, {"x"}))({3}), std::exp(-9));
}

}  // namespace
}  // namespace halocline
