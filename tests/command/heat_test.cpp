// Heat cases through the command: their files, their ranks, and what becomes of an earlier run.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"
#include "tests/support/porous.hpp"

namespace halocline {
namespace {

const std::string spheres = "inputs/tortuosity.toml ";
const std::string own_scan = spheres + "--set geometry.image=scan.npy --output out ";

class HeatRun : public DeviceCommandTest {
 protected:
  nlohmann::json results(const Path& output) const { return summary(output).at("results"); }
};
ON_EACH_DEVICE(HeatRun);

TEST_P(HeatRun, TortuosityExampleRunsAsShippedOnAnyRanks) {
  EXPECT_THAT(run(spheres + "--output one").out, HasSubstr("conjugate gradients with multigrid"));
  const nlohmann::json one = results("one");
  EXPECT_NEAR(one.at("volume_fraction").at("pore"), 0.31152, 1e-5);
  EXPECT_NEAR(one.at("effective_conductivity"), 0.11612, 1e-5);
  EXPECT_NEAR(one.at("tortuosity"), 2.6828, 1e-4);
  EXPECT_TRUE(one.at("iterations").is_number_integer());
  EXPECT_LT(history("one").at("residual").back(), 1e-8);
  EXPECT_LE(summary("one").at("memory").at("bytes_per_rank"), 56 * 64 * 64 * 64);
  for (const int ranks : GetParam() == "cpu" ? std::vector{4, 7} : std::vector{4}) {
    run(spheres + "--output many --overwrite", ranks);
    EXPECT_LE(results("many").at("iterations"), 1.2 * one.at("iterations").get<double>());
    EXPECT_NEAR(results("many").at("effective_conductivity"), one.at("effective_conductivity"), 1e-8);
    EXPECT_LT(difference("one", "many"), 1e-6);
  }
}

TEST_P(HeatRun, AStableStepIsReportedWithItsMethodAndPrecision) {
  write("case.toml", R"toml(
    equation = "heat"
    precision = "single"
    grid = { cells = [8, 8], size = [1, 1], stretch = { x = 2, y = 2 } }
    material.conductivity = 1
    time = { dt = 5e-4, steps = 1 })toml");
  EXPECT_THAT(run("case.toml --output out").out, testing::AllOf(HasSubstr("double precision, unless dt proves stable"),
                                                                HasSubstr("solver, unless dt proves stable"),
                                                                HasSubstr("steps in a pass, in single precision")));
  EXPECT_THAT(halocline("inspect out/checkpoints/00000001.h5").out, HasSubstr("T, in single precision"));
}

// These make their graphs in the first step, when the timing has begun.
TEST_P(HeatRun, ProfileCoversMethodsThatRecordLate) {
  const std::string graded = "inputs/chip.toml --set time.steps=4 --set grid.stretch.z=1 ";
  for (const std::string& arguments :
       {spheres, graded, std::string("inputs/poisson.toml --set grid.stretch.z=1 --set time.steps=8 ")}) {
    run(arguments + "--profile --output out --overwrite");
    EXPECT_GT(summary("out").at("timing").at("step_seconds").size(), 1) << arguments;
  }
}

TEST_P(HeatRun, SteadySolveStopsAndGoesOnWithTheSameBits) {
  const std::string arguments = spheres + "--set solver.tolerance=1e-3 --set output.checkpoint={steps=1,keep=9} ";
  for (const int ranks : {1, 2}) {
    shell("rm -rf whole out; mkdir out; touch out/STOP");
    run(arguments + "--output whole", ranks);
    const Outcome stopped = halocline(fmt::format("run {} --output out {}", arguments, device_options), ranks);
    EXPECT_EQ(stopped.status, 75) << stopped.err;
    EXPECT_FALSE(results("out").contains("effective_conductivity"));
    run(arguments + "--output out", ranks);
    expect_same_bits("whole", "out");

    shell("rm out/summary.json out/checkpoints/0000000[3-9].h5");
    EXPECT_THAT(run(arguments + "--output out", ranks).out, HasSubstr("at step 2"));
    expect_same_bits("whole", "out");
    EXPECT_EQ(results("whole"), results("out"));
  }
}

TEST_P(HeatRun, SignalStopsALongSolve) {
  const std::string arguments = spheres + "--set solver.tolerance=1e-13 --set output.checkpoint.steps=1 --output out";
  const Outcome outcome = interfere(arguments, 1, "[ -e out/.lock ]", "kill -USR1 $(cat pid.0)");
  ASSERT_EQ(outcome.status, 75) << outcome.out << outcome.err;
  EXPECT_EQ(summary("out").at("stop_reason"), "signal SIGUSR1");
  run(arguments, 2);
  EXPECT_NEAR(results("out").at("effective_conductivity"), 0.11612, 1e-5);
}

TEST_P(HeatRun, EveryMethodIsTheSameOnThinSlabs) {
  write("case.toml", R"toml(
    equation = "heat"
    grid = { cells = [37, 41, 23], size = [2, 3, 1] }
    material = { conductivity = 2, source = 1 }
    initial.temperature = "sin(x + 9*z)"
    solver.tolerance = 1e-12
    boundary = { x_min = { temperature = 1 }, y = { convection = { h = 3, ambient = 0 } } }
    probes.a = [0.3, 3, 0.5]
  )toml");
  const std::string grains = " --set 'phase=[{where=\"sin(9*x)*sin(7*y + 19*z) > 0.3\", conductivity=900}]'";
  const std::string passes = " --set time.steps=11";
  const std::string varied =
      " --set grid.stretch.x=1 --set 'material.source=x*z' --set 'boundary.x_max.heat_flux=y*z+t'";
  for (const std::string& method : {grains, passes, passes + varied, grains + " --set time.steps=3"}) {
    for (const char* ends : {"periodic", "{heat_flux=2}"}) {
      const std::string arguments = fmt::format("case.toml --overwrite --set boundary.z={}{}", ends, method);
      run(arguments + " --output one");
      for (const int ranks : GetParam() == "cpu" ? std::vector{2, 5, 7} : std::vector{*ends == 'p' ? 2 : 3}) {
        run(arguments + " --output many", ranks);
        EXPECT_LT(difference("one", "many"), 1e-10) << arguments << " on " << ranks;
        EXPECT_NEAR(results("many").at("probes").at("a").at("T"), results("one").at("probes").at("a").at("T"), 1e-10);
      }
    }
  }
}

TEST_P(HeatRun, ChipExampleGivesWhatItsHeaderSays) {
  EXPECT_THAT(run("inputs/chip.toml --output out").out, HasSubstr("implicit"));
  const auto columns = history("out");
  EXPECT_EQ(columns.at("time").at(64), 2);
  EXPECT_NEAR(columns.at("probes.chip.T").at(64), 42.91, 0.01);
  EXPECT_NEAR(columns.at("heat_flux.z_min").at(64) * 9e-4, -98.8, 0.1);
  EXPECT_NEAR(columns.at("probes.chip.T").back(), 25.06, 0.01);
}

TEST_P(HeatRun, CheckPredictsTheMemory) {
  for (const char* arguments :
       {"inputs/poisson.toml", "inputs/tortuosity.toml", "inputs/tortuosity.toml --set phase.0.conductivity=0.01",
        "inputs/poisson.toml --set time.steps=1 --set grid.stretch.z=1"}) {
    const std::string out = run(fmt::format("{} --output out --overwrite", arguments)).out;
    const double predicted = std::stod(out.substr(out.find("per rank (") + 10));
    EXPECT_NEAR(predicted / summary("out").at("memory").at("bytes_per_rank").get<double>(), 1, 0.1) << arguments;
  }
}

class HeatInput : public CommandTest {
 protected:
  HeatInput() { scan.write_npy(folder / "scan.npy"); }

  Voxels scan = Voxels{{6, 7, 8}}.paint([](int i, int, int) { return i < 3; });
};

TEST_F(HeatInput, BlockedScanSaysSoAndHasNoTortuosity) {
  EXPECT_THAT(run(own_scan + "--set boundary.through=x", 2).out, HasSubstr("Nothing percolates"));
  EXPECT_EQ(summary("out").at("results").at("effective_conductivity"), 0);
  EXPECT_TRUE(summary("out").at("results").at("tortuosity").is_null());
}

TEST_F(HeatInput, FinishedRunKnowsItsImageByItsVoxels) {
  run(own_scan);
  EXPECT_THAT(run(own_scan, 3).out, HasSubstr("already finished"));
  shell("mv scan.npy moved.npy");
  EXPECT_THAT(run(own_scan + "--set geometry.image=moved.npy").out, HasSubstr("already finished"));
  EXPECT_THAT(halocline("inspect " + last_checkpoint("out").string()).out, HasSubstr("all OK"));
  scan.at(5, 6, 7) = 1;
  scan.write_npy(folder / "scan.npy");
  expect_refused(own_scan, "geometry.image has other voxels");
  expect_refused("out/case.toml --output out", "geometry.image has other voxels");
}

TEST_F(HeatInput, OneFolderHoldsOneKindOfRun) {
  run(own_scan);
  expect_refused(own_scan + "--set phase.1.conductivity=2", "phase[1].conductivity was 1 and is now 2");
  expect_refused(own_scan + "--set probes.a=[1,1,1]", "probes.a");
  expect_refused(own_scan + "--set time.steps=500", "a steady solve");
  expect_refused("inputs/cavity.toml --output out", "another equation");

  const std::string from = " --set initial.from=" + last_checkpoint("out").string();
  run(own_scan.substr(0, own_scan.find("--output")) + "--output later --set time.steps=5" + from);
  EXPECT_LT(difference("out", "later"), 1e-7);
  expect_refused(own_scan + "--restart " + last_checkpoint("later").string(), "this case is steady");
}

/// The file is the second iteration of two layers in series.
TEST_F(HeatInput, CheckpointOfAnEarlierReleaseGoesOn) {
  const std::string fixture = std::filesystem::absolute("tests/fixtures/steady_heat.h5");
  EXPECT_THAT(halocline("inspect " + fixture).out, HasSubstr("all OK"));
  const std::string layers = std::filesystem::absolute("tests/fixtures/steady_heat.toml");
  const Outcome outcome = run(fmt::format("{} --restart {} --output out", layers, fixture));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("Changed")));
  EXPECT_EQ(summary("out").at("results").at("iterations"), summary("out").at("step"));
  EXPECT_NEAR(summary("out").at("results").at("effective_conductivity"), 1.6, 1e-8);
}

TEST_F(HeatInput, TighterToleranceSolvesAgain) {
  run(spheres + "--output out --set solver.tolerance=0.01");
  run(spheres + "--output out");
  EXPECT_LT(summary("out").at("results").at("residual"), 1e-8);
}

TEST_F(HeatInput, BadInputLeavesAnEarlierRunAsItWas) {
  run(own_scan);
  const std::string again = own_scan + "--overwrite ";
  expect_refused(again + "--set phase.1.values=2", "the voxel value 1, which no phase covers");
  expect_refused(again + "--set geometry.image=none.tif", "none.tif");
  expect_refused(again + "--set phase.0.source=1", "imbalance");
  expect_refused(again + "--set phase.1.conductivity=z-4", "must be finite and zero or more");
  shell("head -c 300 scan.npy >short.npy");
  expect_refused(again + "--set geometry.image=short.npy", "truncated");

  // Only the last rank sees this voxel.
  scan.at(5, 6, 7) = 9;
  scan.write_npy(folder / "scan.npy");
  const Outcome outcome =
      halocline("check inputs/tortuosity.toml --set geometry.image=scan.npy --set phase.1.values=1", 3);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(occurrences(outcome.err, "the voxel value 9"), 1);
}

TEST_F(HeatInput, StallEndsWithStatusThree) {
  for (const char* time : {"", " --set time.dt=100 --set time.end=300"}) {
    const Outcome outcome =
        halocline(fmt::format("run {} --output out --overwrite --set solver.max_iterations=2{}", spheres, time), 2);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("did not converge: after 2 iterations"));
    EXPECT_EQ(summary("out").at("status"), "failed");
    run(fmt::format("{} --output out{}", spheres, time));
  }
}

TEST_F(HeatInput, FormulaThatFailsLaterEndsWithStatusThree) {
  for (const char* step : {"time.cfl=0.9", "time.dt=1"}) {
    const Outcome outcome =
        halocline("run " + own_scan + "--overwrite --set 'phase.1.source=sqrt(2-t)' --set time.end=9 --set " + step);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("formulas"));
  }
}

TEST_F(HeatInput, ProbesOfAFlowAreTimeSeriesAndChangeNoBit) {
  run(to_step(6, "plain"));
  run(to_step(3) + "--set probes.12=[1,1,0.5]");
  run(to_step(6) + "--set probes.12=[1,1,0.5] --set probes.wall=[0,0,-1]");
  EXPECT_EQ(bits(last_checkpoint("out")).at("u"), bits(last_checkpoint("plain")).at("u"));
  EXPECT_EQ(history("out").at("probes.12.p").size(), 4);
  EXPECT_EQ(history("out").at("probes.12.u").back(), summary("out").at("results").at("probes").at("12").at("u"));
  EXPECT_NEAR(history("out").at("probes.wall.u").back(), 0, 1e-14);
}

}  // namespace
}  // namespace halocline
