#include <hdf5.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

const std::string small_channel =
    "inputs/channel.toml --set grid.cells=[12,10,9] --set output.history.steps=2 --set output.checkpoint.steps=3 ";

std::string to_step(int step, const std::string& output = "out") {
  return small_channel + "--set time.steps=" + std::to_string(step) + " --output " + output + " ";
}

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

class Resume : public CommandTest {
 protected:
  void expect_refused(const std::string& arguments, const std::string& reason) {
    const auto before = tree("out");
    const Outcome outcome = halocline("run " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_TRUE(tree("out") == before) << arguments;
  }
};

TEST_F(Resume, ThreadCountChangesNoBit) {
  for (const std::string threads : {"1", "3"}) {
    shell("OMP_NUM_THREADS=" + threads + " halocline run --device cpu --set boundary.y=no-slip " + to_step(5, threads));
  }
  EXPECT_EQ(summary("3").at("threads"), 3);
  EXPECT_EQ(difference("1", "3"), 0);
}

TEST_F(Resume, FinishedRunSaysSoAndChangesNothing) {
  for (const std::string options : {"", "--set output.checkpoint=false"}) {
    run(to_step(4) + options + " --overwrite");
    const auto before = tree("out");
    EXPECT_THAT(run(to_step(4) + options).out, HasSubstr("already finished"));
    EXPECT_TRUE(tree("out") == before);
  }
  expect_refused(to_step(5), "no checkpoint");
}

TEST_F(Resume, RunKilledBeforeItsFirstCheckpointStartsAgain) {
  run(to_step(2));
  shell("rm out/summary.json out/checkpoints/*");
  expect_refused(to_step(2) + "--set initial.seed=2", "initial.seed");
  expect_refused(to_step(1), "time.steps");
  EXPECT_THAT(run(to_step(4)).out, HasSubstr("starts again"));
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2, 4));
}

TEST_F(Resume, LaterEndGoesOnAndLandsExactly) {
  run(small_channel + "--set time.end=0.7 --output out");
  EXPECT_EQ(summary("out").at("time"), 0.7);
  run(small_channel + "--set time.end=1.9 --output out");
  EXPECT_EQ(summary("out").at("time"), 1.9);
  EXPECT_THAT(history("out").at("time"), testing::Contains(0.7));
}

TEST_F(Resume, FinishedRunNeverAnswersForAnotherCase) {
  run(to_step(4));
  expect_refused(to_step(4) + "--set constants.Re=100", "constants.Re was 2793 and is now 100");
  expect_refused(to_step(4) + "--set initial.seed=2", "--overwrite");
  expect_refused(to_step(3), "past time.steps");
  expect_refused(to_step(9) + "--set grid.stretch.z=1", "another grid: grid.stretch.z");
  shell("rm out/summary.json");
  expect_refused(to_step(4) + "--set constants.Re=100", "constants.Re");
  run(to_step(4));
  EXPECT_EQ(summary("out").at("status"), "finished");
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2, 4));
}

TEST_F(Resume, ChangedPhysicsIsNamedAndTakesAStableStep) {
  run(to_step(2));
  const Outcome outcome = run(to_step(4) + "--set constants.Re=0.01 --set fluid.bulk_velocity={y=0.1}");
  EXPECT_THAT(outcome.out, HasSubstr("Changed: constants.Re"));
  const auto columns = history("out");
  EXPECT_LT(columns.at("kinetic_energy").back(), columns.at("kinetic_energy").front());
  EXPECT_THAT(columns.at("bulk_velocity.y"),
              ElementsAre(testing::IsNan(), testing::IsNan(), testing::DoubleNear(0.1, 1e-14)));
  EXPECT_NEAR(columns.at("bulk_velocity.x").front(), 1, 1e-14);
}

TEST_F(Resume, RunTakesOnATemperatureAndOtherMethodsButLosesNone) {
  run(to_step(2));
  const std::string heated = "--set fluid.diffusivity=0.01 --set initial.temperature=3 ";
  run(to_step(4) + heated + "--set time.implicit=z --set precision=single");
  run(to_step(6) + heated + "--set time.implicit=all --set boundary.z_max=outflow");
  EXPECT_NEAR(summary("out").at("results").at("mean_temperature"), 3, 1e-6);
  EXPECT_LT(summary("out").at("results").at("max_divergence"), 1e-12);
  expect_refused(to_step(8), "a temperature");
  expect_refused(to_step(8) + "--restart out/checkpoints/00000006.h5", "a temperature");
}

TEST_F(Resume, OverwriteDiscardsOnlyTheRunsOwnFiles) {
  run(to_step(7));
  write("out/fields/notes.txt", "mine");
  expect_refused(to_step(2) + "--overwrite --set 'initial.velocity=[\"sqrt(z)\",0,0]'", "initial.velocity");
  run(to_step(2) + "--overwrite");
  EXPECT_THAT(names_in("out/fields"), ElementsAre("00000002.h5", "notes.txt"));
  EXPECT_THAT(names_in("out/checkpoints"), ElementsAre("00000002.h5"));
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2));
}

TEST_F(Resume, UsersOwnCaseFileIsNeverReplaced) {
  shell("mkdir out && cp inputs/cavity.toml out/case.toml");
  expect_refused("out/case.toml --output out --overwrite", "choose another --output");
}

TEST_F(Resume, NamedCheckpointBranchesOrRewinds) {
  run(to_step(7) + "--set output.checkpoint.keep=3");
  const std::string restart = "--restart out/checkpoints/00000003.h5 ";
  run(to_step(7, "branch") + restart);
  EXPECT_EQ(difference("out", "branch"), 0);
  expect_refused(to_step(5) + restart, "later than --restart");
  expect_refused(to_step(9) + "--restart branch/checkpoints/00000007.h5", "a run already");
  expect_refused(to_step(9) + "--restart missing.h5", "--restart missing.h5");
  expect_refused(to_step(9) + "--restart out/fields/00000007.h5", "not a whole checkpoint");
  run(to_step(5) + restart + "--overwrite");
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2, 4, 5));
}

TEST_F(Resume, DamagedCheckpointIsNamedAndPassedOver) {
  run(to_step(9, "whole"));
  run(to_step(6));
  shell("truncate -s -100 out/checkpoints/00000006.h5");
  EXPECT_THAT(run(to_step(9)).out, AllOf(HasSubstr("00000006.h5"), HasSubstr("at step 3")));
  EXPECT_EQ(difference("whole", "out"), 0);
  shell("truncate -s 100 out/checkpoints/*.h5");
  expect_refused(to_step(12), "none that can be read");
}

TEST_F(Resume, CheckpointOfALaterFormatIsRefused) {
  run(to_step(6));
  const hid_t file = H5Fopen((folder / "out/checkpoints/00000006.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t attribute = H5Aopen(file, "format_version", H5P_DEFAULT);
  const int later = 99;
  ASSERT_GE(H5Awrite(attribute, H5T_NATIVE_INT, &later), 0);
  H5Aclose(attribute);
  H5Fclose(file);
  expect_refused(to_step(9), "format 99");
}

}  // namespace
}  // namespace halocline
