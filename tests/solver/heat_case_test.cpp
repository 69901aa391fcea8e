// The keys of the heat equation, and of probes.
#include <gmock/gmock.h>

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/case/changes.hpp"
#include "solver/heat/method.hpp"

namespace halocline {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Settings = std::vector<std::string>;

const std::string plate = R"(equation = "heat"
[grid]
cells = [8, 6]
size = [2, 3]
[material]
conductivity = 2
heat_capacity = 7
source = 5
[[phase]]
where = "x < 1"
)";

const std::string scan = R"(equation = "heat"
geometry.image = "scan.tif"
phase = [{ values = 0, conductivity = 0 }, { values = [1, 9], conductivity = 3 }]
)";

Case parse(const std::string& text, const Settings& settings = {}) {
  return parse_case(text, "/cases/c.toml", settings, [](const std::string&) { return std::vector{4, 5, 6}; });
}

TEST(HeatCase, PhaseTakesTheMaterialsPropertiesButNotItsSource) {
  const Phase phase = parse(plate).solid->phases.at(1);
  EXPECT_EQ(phase.name, "phase_0");
  EXPECT_EQ(phase.conductivity.value(), 2);
  EXPECT_EQ(phase.heat_capacity.value(), 7);
  EXPECT_EQ(phase.source.value(), 0);
}

TEST(HeatCase, ImageMakesTheGridAndTheCaseAsRunNeedsNoImage) {
  const Case setup = parse(scan, {"geometry.voxel=[1,2,0.5]", "boundary.through=y", "probes.a=[1,2,2]"});
  EXPECT_EQ(setup.solid->image, "/cases/scan.tif");
  EXPECT_EQ(setup.grid.axes[X].cells(), 6);
  EXPECT_EQ(setup.grid.axes[Y].length(), 10);
  EXPECT_EQ(setup.grid.axes[Z].length(), 2);
  EXPECT_EQ(driven_axis(setup), Y);
  EXPECT_THAT(setup.text, HasSubstr("[[phase]]"));
  EXPECT_THAT(changes_between(setup, parse_case(setup.text, "checkpoint.h5")), testing::IsEmpty());
}

TEST(HeatCase, OverrideReachesOnePhase) {
  const Case setup = parse(scan, {"phase.1.conductivity=4", "phase[0].where=x<1"});
  EXPECT_EQ(setup.solid->phases.at(1).conductivity.value(), 4);
  EXPECT_FALSE(setup.solid->phases.at(0).labels);
  EXPECT_EQ(changes_between(parse(scan), setup).back().description, "phase[1].conductivity was 3 and is now 4");
}

TEST(HeatCase, MethodFollowsTheMaterialAndTheStep) {
  const auto method = [](const Settings& settings) {
    const Case setup = parse(plate, settings);
    return describe_method(setup, may_step_implicitly(setup));
  };
  EXPECT_THAT(method({}), HasSubstr("steady, by the direct solver"));
  EXPECT_THAT(method({"phase.0.conductivity=0"}), HasSubstr("steady, by conjugate gradients"));
  EXPECT_THAT(method({"boundary.x.convection={h='1+y', ambient=0}"}), HasSubstr("conjugate gradients"));
  EXPECT_EQ(method({"time.end=1", "phase.0.conductivity=1"}), "explicit");
  EXPECT_EQ(method({"time.end=1", "phase.0.source=x*t"}), "explicit");
  EXPECT_THAT(method({"time.end=1", "phase.0.source=t", "grid.stretch.x=1", "boundary.x.heat_flux=y*t"}),
              HasSubstr("steps in a pass"));
  EXPECT_THAT(method({"time={end=1, dt=0.087}", "phase.0.source=5"}), HasSubstr("steps in a pass"));
  EXPECT_THAT(method({"time={end=1, dt=0.088}"}), HasSubstr("L-stable, by the direct solver"));
  EXPECT_THAT(method({"time={end=1, dt=1e-9, implicit='all'}", "phase.0.heat_capacity=1"}),
              HasSubstr("L-stable, by conjugate"));
}

TEST(HeatCase, BadValuesNameTheKeyAndWhatIsAllowed) {
  const auto expect_refusals = [](const std::string& text, const std::map<std::string, std::string>& refusals) {
    for (const auto& refusal : refusals) {
      EXPECT_THAT([&] { parse(text, {refusal.first}); }, ThrowsMessage<BadInput>(HasSubstr(refusal.second)));
    }
  };
  expect_refusals(plate, {{"material={source=1}", "material.conductivity is missing"},
                          {"material.conductivity=-1", "zero or positive"},
                          {"material.conductivity=1+t", "'t' is not known here"},
                          {"material.heat_capacity=0", "must be positive"},
                          {"material.source=t", "with no [time] the problem is steady"},
                          {"boundary.x.temperature=t", "with no [time] the problem is steady"},
                          {"phase.0.conductivty=1", "Did you mean 'conductivity'?"},
                          {"phase.0.values=1", "phase[0].values needs geometry.image"},
                          {"phase.0.name=material", "is taken"},
                          {"phase.0.name=a.b", "letters, digits"},
                          {"phase.1.source=1", "a number from 0 to 0"},
                          {"phase={where=1}", "[[phase]]"},
                          {"phase=[{source=1}]", "needs either values"},
                          {"boundary.x=no-slip", "left out for insulated faces"},
                          {"boundary.x.velocity=[0,0]", "unknown key"},
                          {"boundary.through=z", "must be \"x\" or \"y\""},
                          {"boundary={through='x', x='periodic'}", "needs walls"},
                          {"boundary={through='x', x_max={heat_flux=1}}", "boundary.through"},
                          {"initial.noise=1", "unknown key"},
                          {"solver.tolerance=1", "below 1"},
                          {"time={end=1, implicit='all'}", "time.dt is missing"},
                          {"geometry.image=a.tif", "grid cannot be given with [geometry]"},
                          {"statistics.start=1", "statistics is for equation = \"flow\""},
                          {"output.fields.variables=['Q']", R"(must be "T")"},
                          {"probes.a=[1,3.1]", "probes.a[1] must be in the box, from 0 to 3"},
                          {"probes.a=[1,1,1]", "a list of 2 values"},
                          {"probes.'a,b'=[1,1]", "letters, digits"}});
  expect_refusals(scan, {{"phase.1.values=[9,1]", "the first and the last of a range"},
                         {"phase.1.values=[1,2,3]", "the first and the last of a range"},
                         {"phase.1.values=0.5", "a whole number"},
                         {"phase=[{values=1}]", "phase[0].conductivity is missing"},
                         {"phase=[]", "material.conductivity is missing"},
                         {"geometry.voxel=0", "must be positive"},
                         {"geometry.image=''", "the path of a file"}});
}

}  // namespace
}  // namespace halocline
