// What `run` makes of a folder that holds an earlier run.
#include <hdf5.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

using Resume = CommandTest;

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

TEST_F(Resume, RowOfAnEarlierEndStaysOnlyWhereTheRunDiffersFromAnUnbrokenOne) {
  run(to_step(1));
  run(to_step(5));
  run(to_step(7) + "--set constants.Re=100");
  EXPECT_THAT(history("out").at("step"), ElementsAre(0, 2, 4, 5, 6, 7));
}

TEST_F(Resume, ChangedInitialConditionIsNamedAndChangesNoBit) {
  run(to_step(8, "whole"));
  run(to_step(4));
  EXPECT_THAT(run(to_step(8) + "--set initial.seed=5").out, HasSubstr("Changed: initial.seed was 1 and is now 5"));
  EXPECT_EQ(difference("whole", "out"), 0);
  expect_refused(to_step(9) + "--set equation=heat", "equation");
}

TEST_F(Resume, BranchGoesOnUnderTheSameCommandAndNeverFromTheInitialCondition) {
  run(to_step(9, "whole"));
  run(to_step(4, "trunk"));
  const std::string restart = "--restart trunk/checkpoints/00000004.h5 ";
  run(to_step(5) + restart);
  shell("rm out/summary.json out/checkpoints/*");
  expect_refused(to_step(9), "--restart is given again");
  EXPECT_THAT(run(to_step(7) + restart).out, AllOf(HasSubstr("starts again"), HasSubstr("at step 4")));
  EXPECT_THAT(run(to_step(9) + restart).out, HasSubstr("out/checkpoints/00000007.h5 at step 7"));
  EXPECT_THAT(run(to_step(9) + restart).out, HasSubstr("already finished"));
  EXPECT_EQ(difference("whole", "out"), 0);
}

TEST_F(Resume, RequeuedJobKeepsItsWorkDespiteOverwrite) {
  const auto attempt = [&](const std::string& job, int restarts, int steps) {
    return shell("SLURM_JOB_END_TIME=9e9 SLURM_JOB_ID=" + job + " SLURM_RESTART_COUNT=" + std::to_string(restarts) +
                 " halocline run --device cpu --overwrite " + to_step(steps))
        .out;
  };
  run(to_step(9));
  EXPECT_THAT(attempt("7", 1, 2), AllOf(HasSubstr("Finished at step 2"), Not(HasSubstr("Resuming"))));
  EXPECT_THAT(attempt("7", 1, 3), AllOf(HasSubstr("Finished at step 3"), Not(HasSubstr("Resuming"))));
  EXPECT_THAT(attempt("7", 2, 5), HasSubstr("00000003.h5 at step 3"));
  EXPECT_THAT(attempt("8", 3, 6), AllOf(HasSubstr("Finished at step 6"), Not(HasSubstr("Resuming"))));
}

TEST_F(Resume, RunWhoseCheckpointsAreGoneDoesNotStartOver) {
  EXPECT_EQ(halocline("run --wall-time 0 " + to_step(9)).status, 75);
  shell("rm out/checkpoints/*");
  expect_refused(to_step(9), "checkpoints have been removed");
}

TEST_F(Resume, HistoryIsMendedAfterASpreadsheetAndADeadNode) {
  run(to_step(9, "whole"));
  run(to_step(6));
  shell(
      R"(sed -i '1s/step/\xef\xbb\xbf"step"/; s/$/\r/' out/history.csv; printf '1\0\0\0,2,3\n4,5,6\n' >>out/history.csv)");
  run(to_step(9));
  EXPECT_EQ(read("out/history.csv"), read("whole/history.csv"));
}

TEST_F(Resume, ScheduleInMinutesCarriesOn) {
  const std::string endless = small_channel + "--set time.end=1e9 --set output.checkpoint.minutes=99 --output out ";
  interfere(endless + "--set output.fields.minutes=99", 1, "[ -e out/fields/00000000.h5 ]",
            "sleep 1.5; touch out/STOP");
  EXPECT_EQ(names_in("out/fields").size(), 1);
  // This run ends at once, but the one before has lasted for over 1.2 s.
  EXPECT_EQ(halocline("run --wall-time 0 --set output.fields.minutes=0.02 " + endless).status, 75);
  EXPECT_EQ(names_in("out/fields").size(), 2);
}

}  // namespace
}  // namespace halocline
