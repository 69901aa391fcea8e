// Every way to stop a run early, and the lock on its folder.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

/// Its history and checkpoints are far apart, so that a stop falls between them.
const std::string rarely_written =
    "inputs/channel.toml --set grid.cells=[12,10,9] --set time.end=1e9 --set output.history.steps=1009 ";
const std::string endless = rarely_written + "--output out ";

class Stop : public DeviceCommandTest {
 protected:
  void expect_stopped(const Outcome& outcome, const std::string& reason) const {
    ASSERT_EQ(outcome.status, 75) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Stopped (" + reason + ")"));
    const nlohmann::json json = summary("out");
    EXPECT_EQ(json.at("status"), "stopped");
    EXPECT_EQ(json.at("stop_reason"), reason);
    EXPECT_EQ(json.at("checkpoint"), fmt::format("checkpoints/{:08}.h5", json.at("step").get<int>()));
    EXPECT_EQ(json.at("step"), history("out").at("step").back());
    EXPECT_EQ(json.at("results").at("kinetic_energy"), history("out").at("kinetic_energy").back());
  }
};
ON_EACH_DEVICE(Stop);

TEST_P(Stop, EveryRequestLeavesACheckpointAndChangesNoBit) {
  // One rank's signal is enough, and a second does no harm.
  for (const auto& [action, reason] : {std::pair{"kill -USR1 $(cat pid.1)", "signal SIGUSR1"},
                                       {"kill -TERM $(cat pid.0); kill -TERM $(cat pid.0)", "signal SIGTERM"},
                                       {"kill -INT $(cat pid.*)", "signal SIGINT"},
                                       {"touch out/STOP", "STOP file"}}) {
    expect_stopped(interfere(endless, 2, is_running, fmt::format("sleep 0.1; {}", action)), reason);
  }
  EXPECT_THAT(names_in("out"), testing::IsSubsetOf({"case.toml", "checkpoints", "fields", "grid.h5", "history.csv",
                                                    "statistics.h5", "summary.json"}));

  const std::string to_the_end =
      fmt::format("{} --set time.steps={} ", rarely_written, summary("out").at("step").get<int>() + 3);
  run(to_the_end + "--output out", 2);
  run(to_the_end + "--output whole", 2);
  expect_same_bits("whole", "out");
}

TEST_P(Stop, TimeLimitsLeaveACheckpointEvenWhereNoneIsScheduled) {
  const std::string command =
      fmt::format("timeout 60 halocline run {} --set output.checkpoint=false {}", endless, device_options);
  expect_stopped(shell(command + " --wall-time 0:04"), "wall time");
  const int step = summary("out").at("step");
  expect_stopped(shell("SLURM_JOB_END_TIME=$(($(date +%s) + 4)) " + command + " --wall-time 1:00:00"),
                 "Slurm time limit");
  EXPECT_GE(summary("out").at("step"), step);
  expect_stopped(shell(command + " --wall-time 0"), "wall time");
}

TEST_P(Stop, SignalDuringStartUpIsKept) {
  // As soon as the process has a handler for it, which is before MPI has started.
  const std::string catches_usr1 =
      "[ $((0x$(sed -n 's/^SigCgt:.*\\(....\\)$/\\1/p' /proc/$(cat pid.0)/status)0 & 0x2000)) != 0 ]";
  expect_stopped(interfere(endless, 1, catches_usr1, "kill -USR1 $(cat pid.0)"), "signal SIGUSR1");
  EXPECT_EQ(summary("out").at("step"), 0);
}

TEST_F(CommandTest, SignalIsKeptThoughMpiLoadsAnotherHandler) {
  const Path rival = std::filesystem::canonical("/proc/self/exe").parent_path() / "librival_handlers.so";
  const Outcome outcome = shell(fmt::format("LD_PRELOAD={} halocline run --device cpu {}", rival.string(), to_step(3)));
  EXPECT_EQ(outcome.status, 75) << outcome.err;
}

using Lock = CommandTest;

TEST_F(Lock, SecondJobIsRefusedAndADeadOneBlocksNobody) {
  const std::string second = "halocline run --device cpu " + endless;
  const Outcome outcome = interfere(endless, 1, is_running, second + "--overwrite; echo \"status $?\"; touch out/STOP");
  EXPECT_THAT(outcome.out, HasSubstr("status 2"));
  EXPECT_THAT(outcome.err,
              HasSubstr("out is in use by another job (process " + std::to_string(std::stoi(read("pid.0")))));
  EXPECT_EQ(outcome.status, 75);

  interfere(endless, 1, is_running, "kill -KILL $(cat pid.0)");
  EXPECT_TRUE(std::filesystem::exists(folder / "out/.lock"));
  EXPECT_EQ(shell(second + "--wall-time 0").status, 75);
}

// As on a file system whose locks do not reach from one node to another.
TEST_F(Lock, JobOnAnotherHostIsKnownByItsHeartbeat) {
  shell("mkdir out; printf 'process 1 on elsewhere' >out/.lock");
  const Outcome outcome = interfere(to_step(2), 1, "! touch -c out/.lock", "true");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("process 1 on elsewhere"));
  run(to_step(2));
}

}  // namespace
}  // namespace halocline
