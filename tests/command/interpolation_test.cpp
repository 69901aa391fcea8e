// initial.from
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

/// The velocity is free of divergence, and does not cross the walls in z.
const std::string smooth = R"toml(
grid = { cells = [8, 8, 8], size = ["2*pi", "2*pi", "pi"], stretch.z = 1 }
fluid = { viscosity = 0.1, diffusivity = 0.1 }
initial = { velocity = ["sin(x + y)*cos(z)", "cos(x)*z", "-cos(x + y)*sin(z)"], temperature = "sin(x - 1)*cos(y)*exp(z/3)" }
boundary = { x = "periodic", y = "periodic" }
time.steps = 0
)toml";

const std::string from_coarse = "--set initial.from=coarse/checkpoints/00000000.h5 ";

class From : public DeviceCommandTest {
 protected:
  From() { write("case.toml", smooth); }
};
ON_EACH_DEVICE(From);

TEST_P(From, IsSecondOrderAndFreeOfDivergence) {
  const std::string fine = "case.toml --overwrite --set grid.cells=[97,80,71] --set grid.stretch.z=1.3 ";
  run(fine + "--output exact");
  std::map<int, std::map<std::string, double>> errors;
  for (const int n : {24, 48}) {
    run(fmt::format("case.toml --overwrite --output coarse --set grid.cells=[{0},{0},{0}]", n));
    run(fine + from_coarse + "--output out --set initial.velocity=[9,9,9]", 3);
    EXPECT_LT(summary("out").at("results").at("max_divergence"), 1e-11);
    for (const char* name : {"u", "v", "w", "T"}) {
      errors[n][name] = max_difference(dataset(last_checkpoint("out"), name), dataset(last_checkpoint("exact"), name));
    }
  }
  for (const auto& [name, error] : errors[48]) {
    fmt::print("{}: errors {:.2e}, {:.2e}\n", name, errors[24][name], error);
    EXPECT_GT(std::log2(errors[24][name] / error), 1.9) << name;
  }
}

using FromFile = CommandTest;

TEST_F(FromFile, SameGridGivesTheSameFieldsAtTimeZero) {
  write("case.toml", smooth);
  run("case.toml --output first --set time.steps=5");
  shell("mkdir 'cases é'");
  write("cases é/next.toml", "initial.from = '../first/checkpoints/00000005.h5'\n" +
                                 smooth.substr(0, smooth.find("initial")) + smooth.substr(smooth.find("boundary")));
  run("'cases é/next.toml' --output out", 2);
  EXPECT_EQ(summary("out").at("time"), 0);
  EXPECT_LT(difference("first", "out"), 1e-13);
  run("out/case.toml --output again", 2);
  EXPECT_EQ(difference("out", "again"), 0);
}

TEST_F(FromFile, FlatRunIsExtrudedOntoAnotherBox) {
  write("flat.toml", R"toml(
    grid = { cells = [5, 7], size = [1, 1], stretch.y = 1 }
    fluid = { viscosity = 1, diffusivity = 1 }
    initial.temperature = "x + 10*y"
    time.steps = 0)toml");
  run("flat.toml --output coarse");
  const std::string box = "flat.toml --set grid='{cells=[6,4,5],size=[2,5,1],origin=[1,0,0]}' ";
  run(box + "--output exact --set 'initial.temperature=(x-1)/2 + 2*y'");
  run(box + from_coarse + "--output out", 2);
  EXPECT_LT(difference("exact", "out"), 1e-13);
  expect_refused("flat.toml --output other --set initial.from=out/checkpoints/00000000.h5", "a 3-D run");
}

TEST_F(FromFile, RunKnowsItsSourceByItsContentsAndOutlivesIt) {
  write("case.toml", smooth);
  const std::string fine = "case.toml --set grid.cells=[9,9,9] " + from_coarse;
  expect_refused(fine + "--output out", "initial.from must be a checkpoint file");
  EXPECT_EQ(halocline("check " + fine).status, 2);
  run("case.toml --output coarse");
  run(fine + "--output whole --set time.steps=4");
  run(fine + "--output out --set time.steps=2");
  expect_refused(fine + "--output out --overwrite --set initial.from=out/checkpoints/00000002.h5",
                 "would discard initial.from");

  shell("mv coarse moved");
  EXPECT_THAT(run(fine + "--output out --set time.steps=2 --set initial.from=moved/checkpoints/00000000.h5").out,
              HasSubstr("already finished"));
  run("case.toml --output coarse --set initial.temperature=1");
  expect_refused(fine + "--output out --set time.steps=2", "initial.from_checksum");
  shell("rm -r coarse");
  EXPECT_THAT(run(fine + "--output out --set time.steps=4").out, Not(HasSubstr("Changed: initial")));
  EXPECT_EQ(difference("whole", "out"), 0);
}

}  // namespace
}  // namespace halocline
