#include <fmt/format.h>

#include "solver/io/hdf5_reader.hpp"
#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

class RunCommand : public DeviceCommandTest {
 protected:
  /// Runs on three ranks, each of which prints its exit status.
  Outcome run_on_each_rank(const std::string& arguments) const {
    write("rank.sh", "halocline run " + arguments + " " + device_options + "; echo \"status $?\"");
    return shell("timeout 120 " + launcher(3) + "sh rank.sh");
  }
};
ON_EACH_DEVICE(RunCommand);

TEST_P(RunCommand, ProfileNamesEachPhaseAndChangesNoBit) {
  run(to_step(4, "plain"), 2);
  EXPECT_THAT(run(to_step(4) + "--profile", 2).out,
              AllOf(HasSubstr("Where the time went"), HasSubstr("waiting for interface rows")));
  expect_same_bits("plain", "out");
  EXPECT_FALSE(summary("plain").at("timing").contains("step_seconds"));
  const auto phases = summary("out").at("timing").at("step_seconds").get<std::map<std::string, double>>();
  for (const char* name : {"momentum", "divergence", "forward transform", "tridiagonal", "waiting for halos"}) {
    EXPECT_GT(phases.at(name), 0) << name;
  }
}

TEST_P(RunCommand, LeavesTheDocumentedFiles) {
  run("inputs/cavity.toml --set grid.cells=[8,6] --set time.dt=0.01 --set time.end=0.25 --set output.history.steps=10 "
      "--set output.fields.time=0.1");
  EXPECT_THAT(names_in("cavity.out"), ElementsAre("case.toml", "checkpoints", "fields", "fields.xdmf", "grid.h5",
                                                  "history.csv", "summary.json"));
  EXPECT_THAT(names_in("cavity.out/fields"), ElementsAre("00000000.h5", "00000010.h5", "00000020.h5", "00000025.h5"));
  EXPECT_THAT(read("cavity.out/history.csv"), testing::StartsWith("step,time,dt,kinetic_energy,"));
  EXPECT_THAT(history("cavity.out").at("time"), ElementsAre(0, 0.1, 0.2, 0.25));

  const nlohmann::json json = summary("cavity.out");
  EXPECT_EQ(json.at("status"), "finished");
  EXPECT_EQ(json.at("step"), 25);
  EXPECT_EQ(json.at("device"), GetParam());
  EXPECT_EQ(json.at("checkpoint"), "checkpoints/00000025.h5");
  EXPECT_EQ(json.at("results").at("kinetic_energy"), history("cavity.out").at("kinetic_energy").back());
  EXPECT_DOUBLE_EQ(json.at("timing").at("ns_per_cell_step"),
                   1e9 * json.at("timing").at("solve_seconds").get<double>() / (48 * 25));
  EXPECT_GT(json.at("memory").at("bytes_per_rank"), 48 * 80);
  EXPECT_EQ(json.at("provenance").at("gpus").size(), GetParam() == "gpu" ? 1 : 0);

  const Hdf5Reader snapshot(folder / "cavity.out/fields/00000025.h5");
  EXPECT_THAT(snapshot.dataset_names(), ElementsAre("p", "u", "v", "x", "y"));
  EXPECT_THAT(snapshot.shape("u"), ElementsAre(6, 8));

  run("cavity.out/case.toml --output again");
  EXPECT_EQ(difference("cavity.out", "again"), 0);
}

TEST_P(RunCommand, FieldsLieAtTheirCoordinates) {
  write("case.toml", R"toml(
    grid = { cells = [4, 5, 7], size = [1, 2, 3], origin = [0, 1, -1], stretch = { y = 1, z = "s^1.5" } }
    fluid.viscosity = 0
    initial.velocity = ["10*y + 100*z", 0, 0]
    boundary.x = "periodic"
    time.steps = 0
  )toml");
  run("case.toml", 2);
  const Path file = "case.out/fields/00000000.h5";
  EXPECT_THAT(dataset(file, "x"), ElementsAre(0.125, 0.375, 0.625, 0.875));
  EXPECT_THAT(dataset("case.out/checkpoints/00000000.h5", "x_face"), ElementsAre(0.25, 0.5, 0.75, 1));
  std::vector<double> expected;
  for (const double z : dataset(file, "z")) {
    for (const double y : dataset(file, "y")) expected.insert(expected.end(), 4, 10 * y + 100 * z);
  }
  EXPECT_LT(max_difference(dataset(file, "u"), expected), 1e-12);
}

TEST_P(RunCommand, BlowUpEndsEveryRankAndSparesTheCheckpoints) {
  // Only the last rank's slab starts to move.
  const Outcome outcome = run_on_each_rank(
      "inputs/cavity.toml --set grid.cells=[12,12] --set time.dt=0.2 --set output.checkpoint.steps=1 "
      "--set boundary.y_max.velocity=[30,0]");
  EXPECT_EQ(occurrences(outcome.out, "status 3"), 3) << outcome.out;
  EXPECT_EQ(occurrences(outcome.err, "diverged at step"), 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("velocity"), HasSubstr("dt 0.2")));
  const nlohmann::json json = summary("cavity.out");
  EXPECT_EQ(json.at("status"), "failed");
  for (const double u : dataset(Path("cavity.out") / json.at("checkpoint").get<std::string>(), "u")) {
    ASSERT_TRUE(std::isfinite(u));
  }
}

TEST_P(RunCommand, BadValueOnOneRankIsOneMessageFromAll) {
  const Outcome outcome = run_on_each_rank(R"(inputs/cavity.toml --set 'initial.velocity=["sqrt(0.9-y) ",0]')");
  EXPECT_EQ(occurrences(outcome.out, "status 2"), 3) << outcome.out;
  EXPECT_EQ(occurrences(outcome.err, "initial.velocity[0] must be finite"), 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "cavity.out"));
}

using Command = CommandTest;

TEST_F(Command, BadInputIsOneMessageAndStatusTwo) {
  write("file", "");
  for (const auto& [arguments, reason] :
       {std::pair{"run missing.toml", "missing.toml"},
        {"run inputs", "no case file"},
        {"run inputs/cavity.toml --set fluid.viscocity=1", "'viscosity'"},
        {"run inputs/cavity.toml --set grid.cells=[8,3]", "at most 1 ranks"},
        {"run inputs/channel.toml --set grid.cells=[8192,8192,8192] --device cpu", "of memory per rank"},
        {"run inputs/cavity.toml --device cpu --output file/below", "--output file/below"},
        {"run inputs/cavity.toml --output ''", "--output: must name a folder"},
        {"run inputs/cavity.toml --set boundary.x_min.velocity=[1,0]", "inflow of 1 that has nowhere to leave"},
        {"check inputs/developing_channel.toml --set boundary.x_max=no-slip", "nowhere to leave"},
        {R"x(run inputs/cavity.toml --set 'boundary.y_max.velocity=["1/t",0]')x", "velocity[0] must be finite"},
        {"run inputs/cavity.toml --device tpu", "--device"},
        {"run inputs/cavity.toml --frobnicate", "--frobnicate"},
        {"check inputs/cavity.toml --ranks 33", "at most 32 ranks"},
        {"walk", "run, check, inspect or devices"}}) {
    const Outcome outcome = halocline(arguments, 2);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(occurrences(outcome.err, "halocline: error"), 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "cavity.out"));
}

TEST_F(Command, SaysOnceWhatImplicitDiffusionWouldGain) {
  const std::string cavity = "inputs/cavity.toml --overwrite --set grid.cells=[16,16] --set time.steps=450 ";
  EXPECT_EQ(occurrences(run(cavity + "--set constants.Re=1").out, R"(time.implicit = "all" would allow)"), 1);
  EXPECT_EQ(occurrences(run(cavity + "--set constants.Re=1 --set grid.size=[50,1]").out, R"("y" would allow)"), 1);
  EXPECT_EQ(occurrences(run(cavity + "--set constants.Re=1 --set time.implicit=all").out, "would allow"), 0);
  EXPECT_EQ(occurrences(run(cavity).out, "would allow"), 0);
}

TEST_F(Command, HeatedRunLeavesItsTemperatureAndWallResults) {
  for (const std::string precision : {"double", "single"}) {
    run(fmt::format(
        "inputs/heated_cavity.toml --set grid.cells=[64,64] --set time.steps=0 --set precision={0} --output {0}",
        precision));
    EXPECT_THAT(Hdf5Reader(folder / precision / "fields/00000000.h5").dataset_names(),
                ElementsAre("T", "p", "u", "v", "x", "y"));
    const nlohmann::json results = summary(precision).at("results");
    EXPECT_NEAR(results.at("heat_flux").at("x_min").get<double>() * std::sqrt(0.71e5), 1, 1e-4);
    EXPECT_NEAR(results.at("mean_temperature"), 0.5, 1e-7);
    EXPECT_TRUE(results.at("wall_shear").at("x_min").contains("y"));
  }
  EXPECT_LT(read("single/fields/00000000.h5").size(), 0.6 * read("double/fields/00000000.h5").size());
}

TEST_F(Command, OutputPathMayBeLongAndOdd) {
  const std::string output = std::string(200, 'a') + "/é: \"b\" " + std::string(200, 'c');
  run("inputs/cavity.toml --set time.steps=1 --output '" + output + "'", 2);
  EXPECT_THAT(names_in(output + "/checkpoints"), ElementsAre("00000001.h5"));
}

TEST_F(Command, FailedWriteOnOneRankEndsTheJob) {
  shell("mkdir -p cavity.out/summary.json.tmp/in_the_way");
  const Outcome outcome = halocline("run inputs/cavity.toml --device cpu --set time.steps=2", 2);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write cavity.out/summary.json"));
}

TEST_F(Command, CheckDescribesAHugeCaseWithoutAllocating) {
  const Outcome outcome = halocline("check inputs/channel.toml --ranks 7 --set grid.cells=[4096,4096,4096]");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("4096 x 4096 x 4096"), HasSubstr("z_max     no-slip wall"),
                                 HasSubstr("FFT in x, FFT in y, tridiagonal in z"),
                                 HasSubstr("7 slabs of 585 or 586 planes"), HasSubstr("GB per rank")));
}

TEST_F(Command, WithoutAGpuAutoSaysWhyAndGpuIsRefused) {
  const std::string hidden = "CUDA_VISIBLE_DEVICES= " + launcher(2) + "halocline ";
  EXPECT_THAT(shell(hidden + "devices").out, AllOf(HasSubstr("rank 1 on"), HasSubstr("Device: cpu")));
  const Outcome refused = shell(hidden + "run inputs/cavity.toml --device gpu");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--device gpu: rank 0"));
  EXPECT_THAT(shell(hidden + "run inputs/cavity.toml --set time.steps=1").out, HasSubstr("has no GPU"));
}

TEST_F(Command, TwoRanksOnOneGpuAreRefused) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const std::string one_gpu = "CUDA_VISIBLE_DEVICES=0 " + launcher(2) + "halocline ";
  EXPECT_EQ(occurrences(shell(one_gpu + "devices").out, "bound to GPU 0"), 2);
  const Outcome refused = shell(one_gpu + "run inputs/cavity.toml");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--share-gpu"));
}

}  // namespace
}  // namespace halocline
