// A run in parts is the same run.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

class Restart : public DeviceCommandTest {};
ON_EACH_DEVICE(Restart);

TEST_P(Restart, KilledRunEndsWithTheSameBits) {
  for (const int ranks : {1, 2}) {
    shell("rm -rf whole out");
    run(to_step(8, "whole") + "--set output.checkpoint.keep=9", ranks);
    // What a kill during step 8 leaves, had the checkpoint of step 6 not been finished.
    shell(
        "cp -r whole out && cd out && rm summary.json checkpoints/*8.h5 && truncate -s -9 history.csv && "
        "mv checkpoints/00000006.h5 checkpoints/00000006.h5.tmp");
    EXPECT_THAT(run(to_step(8), ranks).out, HasSubstr("at step 3"));
    EXPECT_EQ(difference("whole", "out"), 0);
    EXPECT_EQ(read("out/history.csv"), read("whole/history.csv"));
    EXPECT_THAT(names_in("out/checkpoints"), ElementsAre("00000006.h5", "00000008.h5"));
  }
}

const std::string open_box = R"toml(
grid = { cells = [9, 8, 7], size = [2, 1, 1], stretch.z = 1 }
fluid = { viscosity = 0.02, diffusivity = 0.03, buoyancy = [0, 1, 2], force = ["z*sin(t)", "cos(3*t)", 0] }
initial = { noise = 0.2, temperature = "x*z" }
output = { history.steps = 1, checkpoint.steps = 3 }
[boundary]
x_min = { velocity = ["1 + z*sin(5*t)", 0, "y"], temperature = "t*z" }
x_max = "outflow"
z_min = { convection = { h = 1, ambient = "t" } }
z_max = "outflow"
)toml";

TEST_P(Restart, OpenHeatedFlowEndsWithTheSameBits) {
  write("case.toml", open_box);
  for (
      const std::string options :
      {"", "--set time.implicit=all --set precision=single",
       "--set time.implicit=z --set boundary.y=periodic --set fluid.bulk_velocity.y=1",
       R"x(--set time.implicit=z --set boundary.z_max=free-slip --set 'boundary.x_max.velocity=["1+z^2*1.5*sin(5*t)",0,0]')x"}) {
    for (const int ranks : {1, 2}) {
      shell("rm -rf whole out");
      run("case.toml --output whole --set time.steps=7 " + options, ranks);
      run("case.toml --output out --set time.steps=3 --set output.fields.steps=1 " + options, ranks);
      EXPECT_THAT(run("case.toml --output out --set time.steps=7 " + options, ranks).out, HasSubstr("at step 3"));
      EXPECT_EQ(difference("whole", "out"), 0) << options;
      EXPECT_EQ(read("out/history.csv"), read("whole/history.csv")) << options;
    }
  }
}

TEST_P(Restart, OutletsResumeOnAnotherRankCount) {
  write("case.toml", open_box);
  run("case.toml --set time.implicit=all --output whole --set time.steps=6");
  ASSERT_EQ(halocline("run --device cpu case.toml --set time.implicit=all --output out --set time.steps=3", 3).status,
            0);
  run("case.toml --set time.implicit=all --output out --set time.steps=6", 2);
  EXPECT_LT(difference("whole", "out"), 1e-11);
}

TEST_P(Restart, SteadyRunStopsAtTheSameStep) {
  const std::string cavity = "inputs/heated_cavity.toml --set grid.cells=[12,12] --set constants.Ra=1e3 ";
  EXPECT_THAT(run(cavity + "--output whole --set time.steady=1e-8").out, HasSubstr("Steady: "));
  EXPECT_THAT(run(cavity + "--output out --set time.steps=9").out, HasSubstr("Not steady yet"));
  EXPECT_EQ(summary("out").at("steady").at("reached"), false);
  run(cavity + "--output out --set time.steady=1e-4");
  EXPECT_THAT(run(cavity + "--output out --set time.steady=1e-4").out, HasSubstr("already finished"));
  EXPECT_LT(summary("out").at("step"), summary("whole").at("step"));
  run(cavity + "--output out --set time.steady=1e-8");
  EXPECT_EQ(summary("out").at("steady"), summary("whole").at("steady"));
  EXPECT_LT(summary("out").at("steady").at("change"), 1e-8);
  EXPECT_EQ(difference("whole", "out"), 0);

  // Under other physics it is not steady.
  EXPECT_EQ(halocline("run " + cavity + "--output out --set constants.Ra=2e3").status, 2);
  run(cavity + "--output next --set constants.Ra=2e3 --restart out/" +
      summary("out").at("checkpoint").get<std::string>());
  EXPECT_GT(summary("next").at("step"), summary("out").at("step").get<int>() + 10);
}

TEST_P(Restart, OutputChangesNoBit) {
  run(to_step(7, "quiet") + "--set output={history=false}");
  run(to_step(7) + "--set output.fields.steps=1 --set output.history.time=0.01 --set output.checkpoint.minutes=1e-9");
  EXPECT_EQ(difference("quiet", "out"), 0);
  EXPECT_EQ(names_in("out/fields").size(), 8);
  EXPECT_THAT(names_in("out/checkpoints"), ElementsAre("00000006.h5", "00000007.h5"));
}

TEST_P(Restart, ResumesOnAnyRankCountAndDevice) {
  run(to_step(9, "whole"));
  ASSERT_EQ(halocline("run --device cpu " + to_step(2), 3).status, 0);
  run(to_step(6), 2);
  ASSERT_EQ(halocline("run --device cpu " + to_step(9)).status, 0);
  EXPECT_LT(difference("whole", "out"), 1e-11);
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2, 4, 6, 8, 9));
}

TEST_P(Restart, StateIsTheSameOnAnyRankCountAndDevice) {
  write("case.toml", open_box);
  for (const std::string options : {"", "--set time.implicit=all --set precision=single"}) {
    const std::string arguments = "case.toml --overwrite --set time.steps=4 " + options;
    run(arguments + " --output first", 3);
    ASSERT_EQ(
        halocline("run --device cpu --output second --restart first/checkpoints/00000004.h5 " + arguments, 2).status,
        0);
    run(arguments + " --output third --restart second/checkpoints/00000004.h5");
    auto first = bits(last_checkpoint("first"));
    EXPECT_TRUE(first.contains("T_z_max"));
    first.at("history_due") = 0;  // a branch has a history of its own
    EXPECT_EQ(bits(last_checkpoint("second")), first);
    EXPECT_EQ(bits(last_checkpoint("third")), first);
  }
}

TEST_P(Restart, EveryExampleInPartsHasTheBitsOfAnUnbrokenRun) {
  for (const std::string& name : examples("24,21", "20,9,11", 0.1)) {
    const std::string arguments = name + " --set output.fields.steps=13 ";
    for (const int ranks : {1, 2}) {
      SCOPED_TRACE(fmt::format("{} on {} ranks", name, ranks));
      shell("rm -rf whole out; mkdir out; touch out/STOP");
      run(arguments + "--set time.steps=31 --output whole", ranks);
      EXPECT_EQ(
          halocline(fmt::format("run {} --set time.steps=31 --output out {}", arguments, device_options), ranks).status,
          75);
      run(arguments + "--set time.steps=13 --output out", ranks);
      run(arguments + "--set time.steps=31 --output out", ranks);
      expect_same_bits("whole", "out");
    }
  }
}

}  // namespace
}  // namespace halocline
