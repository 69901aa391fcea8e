// Kills, hangs, damaged files and full disks.
#include <fmt/format.h>

#include "solver/io/checkpoint.hpp"
#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using testing::ElementsAre;

/// Large enough to be written in the background, on two ranks too.
const std::string large = "--set grid.cells=[72,72,72] ";

class Survival : public DeviceCommandTest {
 protected:
  int newest_checkpoint() const {
    int newest = 0;
    for (const std::string& name : names_in("out/checkpoints")) {
      if (name.ends_with(".h5")) newest = std::stoi(name);
    }
    return newest;
  }
};
ON_EACH_DEVICE(Survival);

// HALOCLINE_KILLS sets how many.
TEST_P(Survival, KillsAtRandomMomentsLoseNothingThatWasSaved) {
  const char* asked = std::getenv("HALOCLINE_KILLS");
  const int kills = asked != nullptr ? std::stoi(asked) : 10;
  // It is writing for most of the time.
  const std::string arguments = "inputs/channel.toml " + large +
                                "--set time.end=1e9 --set output.history.steps=1 "
                                "--set output.fields.steps=7 --set output.checkpoint.steps=2 "
                                "--set statistics.start=0 --set statistics.every.steps=3 ";
  std::mt19937 random(1);
  int in_writes = 0;
  run(arguments + "--output out --set time.steps=0", 2);
  for (int kill = 0, saved = 0; kill < kills; ++kill) {
    // A third of them come while it starts. The others may take one rank or both.
    const std::string condition =
        kill % 3 == 2 ? "[ -s pid.0 -a -s pid.1 ]" : "[ -s pid.0 -a out/history.csv -nt pid.0 ]";
    const std::string action =
        fmt::format("sleep 0.{:03}; kill -KILL $(cat pid.{})", random() % 1000, "01*"[random() % 3]);
    const Outcome outcome = interfere(arguments + "--output out", 2, condition, action);
    // A busy GPU is slow to let a killed rank go, and the other may be the first to end the job.
    const bool was_noticed = outcome.status == 1 && outcome.err.contains("NCCL could not");
    if (was_noticed) fmt::print("kill {}: {}", kill, outcome.err.substr(0, outcome.err.find('\n') + 1));
    ASSERT_TRUE(outcome.status == 137 || was_noticed) << outcome.status << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, Not(HasSubstr("Skipping")));
    if (saved > 0 && kill % 3 != 2) {
      EXPECT_THAT(outcome.out, HasSubstr(fmt::format("at step {},", saved)));
    }
    ASSERT_GE(newest_checkpoint(), saved);
    saved = newest_checkpoint();
    in_writes += shell("ls out/*/*.tmp").status == 0 ? 1 : 0;
  }
  fmt::print("{} of {} kills left a file half written; the run came to step {}\n", in_writes, kills,
             newest_checkpoint());

  const std::string to_the_end = fmt::format("{} --set time.steps={} --output ", arguments, newest_checkpoint() + 20);
  run(to_the_end + "out", 2);
  run(to_the_end + "whole", 2);
  expect_same_bits("whole", "out");
  EXPECT_EQ(read("whole/statistics.h5"), read("out/statistics.h5"));
}

TEST_P(Survival, RankThatHangsEndsTheJob) {
  const std::string endless = small_channel + "--set time.end=1e9 --output out ";
  const Outcome outcome =
      interfere(endless + "--hang-time 15", 2, "[ -e out/checkpoints/*[0-9].h5 ]", "kill -STOP $(cat pid.1)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("rank 0 on "), HasSubstr("hangs or has died")));
  EXPECT_EQ(summary("out").at("status"), "failed");
  EXPECT_EQ(shell("timeout 10 sh -c 'while grep -q halocline /proc/$(cat pid.1)/cmdline; do sleep 0.1; done'").status,
            0);
  run(endless + fmt::format("--set time.steps={}", newest_checkpoint() + 2), 2);
}

using Damage = CommandTest;

TEST_F(Damage, RankThatLosesItsPeerHearsOfItFromNccl) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  // Each rank's shell outlives it, and mpirun is told to leave the others alone.
  write("rank.sh",
        fmt::format("halocline run {} --share-gpu --output out --set time.end=1e9 --set output.checkpoint=false &\n"
                    "echo $! >pid.$OMPI_COMM_WORLD_RANK; wait; touch ended.$OMPI_COMM_WORLD_RANK\n"
                    "until [ -e ended.0 ]; do sleep 0.1; done",
                    small_channel));
  const Outcome outcome = shell("timeout 100 mpirun --enable-recovery -np 2 sh rank.sh & job=$!\nuntil " + is_running +
                                " || ! kill -0 $job; do sleep 0.1; done; sleep 1; kill -KILL $(cat pid.1); wait");
  EXPECT_THAT(outcome.err, HasSubstr("NCCL could not reach another rank"));
}

TEST_F(Damage, SuspendedJobIsNoHang) {
  const Outcome outcome = interfere(
      small_channel + "--set time.end=1e9 --set output.checkpoint=false --output out --hang-time 4", 1,
      "[ -e out/history.csv ]", "kill -STOP $(cat pid.0); sleep 6; kill -CONT $(cat pid.0); sleep 0.5; touch out/STOP");
  EXPECT_EQ(outcome.status, 75) << outcome.err;
}

TEST_F(Damage, FlippedBitIsFoundByInspectAndPassedOver) {
  run(to_step(9, "whole"), 3);
  run(to_step(6), 3);
  const std::string newest = "out/checkpoints/00000006.h5";
  const Outcome sound = halocline("inspect " + newest, 2);
  EXPECT_EQ(sound.status, 0);
  EXPECT_THAT(sound.out, AllOf(HasSubstr("Step        6"), HasSubstr("12 x 10 x 9"), HasSubstr("\"commit\""),
                               HasSubstr("verified")));

  std::string bytes = read(newest);
  const std::vector<double> w = dataset(newest, "w");
  bytes.at(bytes.find({reinterpret_cast<const char*>(&w.at(900)), sizeof(double)})) ^= 1;
  write(newest, bytes);
  const Outcome damaged = halocline("inspect " + newest);
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, HasSubstr("w does not match its checksum"));
  expect_refused(to_step(9, "branch") + "--restart " + newest, "w does not match");
  expect_refused(to_step(9, "other") + "--set initial.from=" + newest, "w does not match");

  EXPECT_THAT(run(to_step(9), 3).out, AllOf(HasSubstr(newest + ": w does not match"), HasSubstr("at step 3")));
  EXPECT_EQ(read(newest + ".damaged"), bytes);
  EXPECT_EQ(difference("whole", "out"), 0);
  EXPECT_EQ(read("out/history.csv"), read("whole/history.csv"));
}

TEST_F(Damage, FullDiskFailsTheRunAndSparesTheCheckpoints) {
  if (shell("unshare -rm mount -t tmpfs none .").status != 0) GTEST_SKIP() << "needs to mount a file system";
  const std::string options = large + "--set output.fields=false ";
  for (const int ranks : {1, 2}) {
    shell("rm -rf out whole; mkdir -p disk");
    run(to_step(30, "whole") + options, ranks);
    // It has room for two and a half checkpoints.
    write("full.sh", fmt::format("mount -t tmpfs -o size=22m none disk; {}halocline run --device cpu {} {}; status=$?; "
                                 "cp -r disk/out .; exit $status",
                                 launcher(ranks), to_step(30, "disk/out"), options));
    const Outcome outcome = shell("timeout 100 unshare -rm sh full.sh");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("00000009.h5"), HasSubstr("No space left")));
    // Another rank may take the room that the summary needs.
    if (ranks == 1) {
      EXPECT_EQ(summary("out").at("status"), "failed");
    }
    EXPECT_THAT(names_in("out/checkpoints"), ElementsAre("00000003.h5", "00000006.h5"));
    EXPECT_THAT(run(to_step(30) + options, ranks).out, HasSubstr("at step 6"));
    expect_same_bits("whole", "out");
  }
}

TEST_F(Damage, FailedSnapshotFailsTheRunBeforeItsCheckpoint) {
  run(to_step(3) + large);
  const Outcome outcome =
      interfere(small_channel + large + "--set time.end=1e9 --set output.fields.steps=1 --output out", 2,
                "[ -e out/fields/00000005.h5 ]", "mv out/fields gone");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("out/fields"));
  EXPECT_EQ(summary("out").at("status"), "failed");
  EXPECT_TRUE(std::filesystem::exists(folder / "gone" / last_checkpoint("out").filename()));
}

// Such a state can only come from a fault in the solver, which no case file can bring about.
TEST_F(Damage, StateThatIsNotFiniteNeverBecomesACheckpoint) {
  const auto write_nan = [&] {
    const MpiSession session;
    const Case setup =
        parse_case("grid = { cells = [2, 2], size = [1, 1] }\nfluid.viscosity = 1\ntime.end = 1", "case");
    const std::array<float, 4> values{1, 2, 3, NAN};
    write_checkpoint(World(), folder / "nan.h5", setup, "{}",
                     {{}, {}, {{"p", {{0, 2}, std::as_bytes(std::span(values)), true}}}});
  };
  EXPECT_EXIT(write_nan(), testing::ExitedWithCode(3), "p is not finite");
  EXPECT_FALSE(std::filesystem::exists(folder / "nan.h5"));
}

TEST_F(Damage, CheckpointOfEveryFormatOpensWhole) {
  const Path fixtures = std::filesystem::absolute("tests/fixtures");
  for (int format = 1; format <= checkpoint_format; ++format) {
    const Path file = fixtures / fmt::format("format_{}.h5", format);
    EXPECT_THAT(halocline(fmt::format("inspect '{}'", file.string())).out,
                AllOf(HasSubstr(fmt::format("Format      {}", format)), HasSubstr("Checksums")));
    shell(fmt::format("rm -rf out; mkdir -p out/checkpoints; cp '{}' out/checkpoints/00000010.h5; cp '{}' case.toml",
                      file.string(), (fixtures / "checkpoint.toml").string()));
    run("case.toml --output copy --overwrite --restart out/checkpoints/00000010.h5", 2);
    EXPECT_NEAR(summary("copy").at("results").at("kinetic_energy"), 1.167196994720453, 1e-14);
    auto saved = bits(file);
    std::erase_if(saved,
                  [](const auto& entry) { return entry.first == "format_version" || entry.first == "history_due"; });
    EXPECT_THAT(bits(last_checkpoint("copy")), testing::IsSupersetOf(saved));

    EXPECT_THAT(run("case.toml --output out --set time.steps=14").out, HasSubstr("at step 10"));
    run("case.toml --output whole --overwrite --set time.steps=14");
    EXPECT_LT(difference("whole", "out"), 1e-11);
  }
}

}  // namespace
}  // namespace halocline
