// Statistics through stops, kills and changes of the case.
#include <fmt/format.h>

#include "solver/io/hdf5_reader.hpp"
#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Not;

const std::string averaged = "--set statistics.start=0.5 --set statistics.every.steps=2 ";

class StatisticsRestart : public DeviceCommandTest {};
ON_EACH_DEVICE(StatisticsRestart);

TEST_P(StatisticsRestart, KillInsideTheWindowChangesNoBit) {
  for (const auto& [options, ranks] :
       {std::pair{"--set fluid.diffusivity=0.01 --set initial.temperature=x*z ", 1},
        {"--set grid.stretch={} --set boundary={x='\"periodic\"',z='\"periodic\"'} ", 2}}) {
    const std::string settings = averaged + options + "--set output.slices.mid={x=1,steps=1} ";
    shell("rm -rf whole out plain");
    run(to_step(14, "whole") + settings + "--set output.checkpoint.keep=9", ranks);
    // The statistics and the slices on disk are newer than the checkpoint, which lies between two samples.
    shell("cp -r whole out && cd out && rm summary.json checkpoints/0000001*");
    EXPECT_THAT(run(to_step(14) + settings, ranks).out, HasSubstr("at step 9"));
    expect_same_bits("whole", "out");
    EXPECT_EQ(read("whole/statistics.h5"), read("out/statistics.h5"));
    EXPECT_EQ(tree("whole/slices").size(), tree("out/slices").size());
    EXPECT_EQ(summary("whole").at("results"), summary("out").at("results"));
    EXPECT_GT(summary("out").at("results").at("statistics").at("samples"), 4);

    run(to_step(14, "plain") + options + "--set statistics=false", ranks);
    EXPECT_EQ(difference("whole", "plain"), 0);
  }
}

class StatisticsWindow : public CommandTest {
 protected:
  double attribute(const std::string& file, const char* name) const {
    return Hdf5Reader(folder / file).attributes().at(name);
  }
};

TEST_F(StatisticsWindow, GoesOnFromAnyStepAndRankCount) {
  run(to_step(12, "whole") + averaged);
  run(to_step(1) + averaged, 3);
  EXPECT_THAT(names_in("out"), Not(Contains("statistics.h5")));
  run(to_step(7) + averaged, 2);
  run(to_step(12) + averaged, 3);
  EXPECT_EQ(attribute("out/statistics.h5", "start"), 0.5);
  EXPECT_EQ(attribute("out/statistics.h5", "samples"), attribute("whole/statistics.h5", "samples"));
  for (const char* name : {"mean_u", "cov_uw", "spectrum_y_p"}) {
    EXPECT_LT(max_difference(dataset("out/statistics.h5", name), dataset("whole/statistics.h5", name)), 1e-12);
  }
}

TEST_F(StatisticsWindow, SamplesByTimeAndNeedsNoCheckpoint) {
  run("inputs/cavity.toml --output out --set grid.cells=[8,6] --set time.dt=0.01 --set time.end=0.25 "
      "--set statistics={start=0.1,every={time=0.05}} --set output.checkpoint=false");
  EXPECT_EQ(attribute("out/statistics.h5", "samples"), 3);
  EXPECT_EQ(attribute("out/statistics.h5", "end"), 0.25);
}

TEST_F(StatisticsWindow, BeginsAnewForOtherPhysicsAndKeepsTheOld) {
  run(to_step(8) + averaged);
  EXPECT_THAT(run(to_step(10) + averaged + "--set time.cfl=0.5").out, Not(HasSubstr("anew")));
  for (int step = 10; const char* change : {"--set constants.Re=100", "--set statistics.start=0"}) {
    const std::string old = read("out/statistics.h5");
    const double now = summary("out").at("time");
    EXPECT_THAT(run(to_step(step + 4) + averaged + "--set constants.Re=100 " + change).out,
                HasSubstr("Statistics begin anew"));
    EXPECT_EQ(read(fmt::format("out/statistics_{:08}.h5", step)), old);
    EXPECT_EQ(attribute("out/statistics.h5", "start"), now);
    EXPECT_EQ(attribute("out/statistics.h5", "samples"), 2);
    step += 4;
  }
  expect_refused(to_step(18) + averaged + "--set constants.Re=100", "statistics.start was 0 and is now 0.5");
  run(to_step(20) + "--set statistics=false");
  EXPECT_THAT(names_in("out"), AllOf(Contains("statistics_00000018.h5"), Not(Contains("statistics.h5"))));
  run(to_step(1) + "--overwrite");
  EXPECT_THAT(names_in("out"), Not(Contains(HasSubstr("statistics"))));
}

TEST_F(StatisticsWindow, UsersOwnFilesAreNeverReplaced) {
  for (const std::string name : {"statistics.h5", "grid.h5", "fields.xdmf"}) {
    shell("rm -rf out; mkdir out; echo mine >out/" + name);
    expect_refused(to_step(2) + "--overwrite", name + " was not written by a run");
  }
}

TEST_F(StatisticsWindow, CheckpointOfAnEarlierReleaseGoesOn) {
  const std::string fixture = std::filesystem::absolute("tests/fixtures/statistics");
  const std::string to_the_end = fmt::format("{}.toml --set time.steps=10 --output ", fixture);
  EXPECT_THAT(run(fmt::format("{}out --restart {}.h5", to_the_end, fixture), 2).out, Not(HasSubstr("anew")));
  run(to_the_end + "whole");
  for (const char* name : {"mean_T", "cov_up", "spectrum_x_w", "spectrum_z_T"}) {
    EXPECT_LT(max_difference(dataset("out/statistics.h5", name), dataset("whole/statistics.h5", name)), 1e-12);
  }
  EXPECT_NEAR(attribute("out/statistics.h5", "re_tau"), attribute("whole/statistics.h5", "re_tau"), 1e-12);
}

}  // namespace
}  // namespace halocline
