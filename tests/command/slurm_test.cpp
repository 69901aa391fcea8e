// The job scripts, under the real Slurm that tests/slurm.sh starts.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

const std::string channel =
    "inputs/channel.toml --set grid.cells=[12,10,9] --set time.end=1e9 --set output.history.steps=101 ";

class Slurm : public CommandTest {
 protected:
  void SetUp() override {
    if (std::getenv("HALOCLINE_TEST_SLURM") == nullptr) {
      GTEST_SKIP() << "needs a Slurm of its own: as root, run tests/slurm.sh tests/run.sh";
    }
    std::filesystem::create_directory_symlink(std::filesystem::absolute("jobs"), folder / "jobs");
  }
  void TearDown() override {
    if (IsSkipped()) return;
    shell("scancel --user=root");
    await("[ -z \"$(squeue -h)\" ]");
    if (HasFailure()) fmt::print("{}", log());
  }

  void submit(const std::string& arguments, const std::string& slurm_options = "") {
    const Outcome outcome =
        shell(fmt::format("OMP_NUM_THREADS=1 HALOCLINE_LAUNCHER={} sbatch --parsable --ntasks-per-node=2 "
                          "--gpus-per-node=2 {} jobs/run.sbatch {} --device cpu",
                          launcher_name, slurm_options, arguments));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    job = std::stoi(outcome.out);
  }

  void await(const std::string& condition) const {
    write("await.sh", fmt::format("until {}; do sleep 0.1; done", condition));
    ASSERT_EQ(shell("timeout 150 sh await.sh").status, 0) << condition;
  }
  /// Until the run is taking steps in this attempt of the job, counted from 1.
  void await_attempt(int attempt) const {
    await(fmt::format("[ $(grep -c ^Device halocline-{}.log) = {} ] && {} && sleep 0.5", job, attempt, is_running));
  }
  /// Waits for the job to leave the queue.
  std::string end_state() const {
    await(fmt::format("[ -z \"$(squeue -h -j {})\" ]", job));
    return shell(fmt::format("scontrol show job {} | grep -oE '(JobState|Restarts)=[^ ]*' | xargs echo -n", job)).out;
  }
  std::string log() const { return read(fmt::format("halocline-{}.log", job)); }

  std::string launcher_name = "srun";
  int job = 0;
};

class Launcher : public Slurm, public testing::WithParamInterface<std::string> {
 protected:
  Launcher() { launcher_name = GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(Slurm, Launcher, testing::Values("srun", "mpirun"),
                         [](const auto& test) { return test.param; });

TEST_P(Launcher, ChainOfRequeuesEndsWithTheBitsOfAnUnbrokenRun) {
  // Its end is put off until the last attempt, so that no machine is too fast or too slow.
  shell("sed 's/^end = .*/end = 1e9/' inputs/channel.toml >case.toml");
  const std::string arguments =
      "case.toml --set grid.cells=[12,10,9] --set output.history.steps=101 --set output.fields.steps=997 ";
  submit(arguments + "--output out --overwrite", "--time=5");
  await_attempt(1);
  shell(fmt::format("scancel --batch --signal=USR1 {}", job));
  await_attempt(2);
  shell("sbatch --partition=urgent --ntasks=8 --output=/dev/null --wrap true");
  await_attempt(3);
  shell(fmt::format("scontrol update JobId={} TimeLimit=1; scancel --batch --signal=USR1 {}", job, job));
  // This attempt has one minute, and must find that out for itself.
  await("[ $(grep -c 'job is requeued' halocline-*.log) = 3 ]");
  const int end = summary("out").at("step").get<int>() + 500;
  shell(fmt::format("echo 'steps = {}' >>case.toml", end));

  EXPECT_EQ(end_state(), "JobState=COMPLETED Restarts=4");
  EXPECT_EQ(occurrences(shell("ls *.log").out, "\n"), 1);
  EXPECT_EQ(occurrences(log(), "Resuming from"), 4);
  EXPECT_THAT(log(),
              AllOf(HasSubstr("Stopped (signal SIGUSR1)"), HasSubstr("Slurm has requeued"),
                    HasSubstr("Stopped (Slurm time limit)"), HasSubstr(fmt::format("Finished at step {},", end))));
  EXPECT_EQ(summary("out").at("ranks"), 2);
  EXPECT_EQ(summary("out").at("provenance").at("slurm_job"), std::to_string(job));
  run(arguments + "--output whole", 2);
  expect_same_bits("whole", "out");
}

TEST_P(Launcher, CancelledJobLeavesACheckpointAndStaysCancelled) {
  submit(channel + "--output out");
  await_attempt(1);
  // Its checkpoint then takes longer than a launcher would wait by itself.
  shell(
      fmt::format("rank=$(cut -d' ' -f2 out/.lock); scancel {}; kill -STOP $rank; sleep 0.5; kill -STOP $rank; sleep "
                  "3; kill -CONT $rank",
                  job));
  EXPECT_EQ(end_state(), "JobState=CANCELLED Restarts=0");
  EXPECT_EQ(summary("out").at("status"), "stopped");
}

TEST_P(Launcher, RankThatDiesEndsTheAttemptAndTheNextGoesOn) {
  submit(channel + "--output out --set output.checkpoint.steps=100");
  await_attempt(1);
  // The lock names the first rank.
  shell("kill -KILL $(cut -d' ' -f2 out/.lock)");
  await_attempt(2);
  write("out/STOP", "");
  EXPECT_EQ(end_state(), "JobState=FAILED Restarts=1");
  EXPECT_THAT(log(), AllOf(HasSubstr("broken off"), HasSubstr("Resuming from"), HasSubstr("the user has stopped")));
}

TEST_F(Slurm, JobIsRequeuedAfterAGraceTimeAndAfterALimitThatWasCutShort) {
  submit(channel + "--output=out", "--partition=grace");
  await_attempt(1);
  shell("sbatch --partition=urgent --ntasks=8 --output=/dev/null --wrap true");
  await_attempt(2);
  EXPECT_THAT(log(), AllOf(HasSubstr("Stopped (signal SIGTERM)"), HasSubstr("is preempted")));
  shell(fmt::format("scontrol update JobId={} EndTime=now+2", job));
  await_attempt(3);
  EXPECT_THAT(log(), HasSubstr("DUE TO TIME LIMIT"));
  EXPECT_EQ(occurrences(log(), "is preempted"), 1);
  shell(fmt::format("scancel {}", job));
  EXPECT_EQ(end_state(), "JobState=CANCELLED Restarts=2");
}

TEST_F(Slurm, JobOutlivesItsNode) {
  submit(channel + "--output out --overwrite --set output.checkpoint.steps=100");
  await_attempt(1);
  await("ls out/checkpoints/*.h5");
  shell(
      "scontrol update NodeName=localhost State=DOWN Reason=test; sleep 2; "
      "scontrol update NodeName=localhost State=RESUME");
  await_attempt(2);
  EXPECT_THAT(log(), AllOf(HasSubstr("NODE FAILURE"), HasSubstr("Resuming from")));
}

TEST_F(Slurm, JobIsNotRequeuedInVain) {
  for (const auto& [options, reason] : {std::pair{"--set time.dt=9", "the case is at fault"},
                                        {"--set time.ned=1", "the case is at fault"},
                                        {"--wall-time 0", "no progress"}}) {
    run(channel + "--overwrite --set time.steps=2");
    submit(channel + "--overwrite " + options);
    EXPECT_EQ(end_state(), "JobState=FAILED Restarts=0");
    EXPECT_THAT(log(), HasSubstr(reason));
  }
}

TEST_F(Slurm, EachMemberOfASweepHasItsOwnRunAndRequeues) {
  const std::string name = "ma cavité $(touch x)";
  shell("sed 's/^end = .*/end = 1e9/' inputs/cavity.toml >'" + name + ".toml'");
  const Outcome outcome =
      shell("CUDA_VISIBLE_DEVICES= jobs/sweep.sh '" + name + ".toml' time.end 0.1 1/5 1e9 -- --parsable");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  job = std::stoi(outcome.out);
  const std::string last = name + "-time.end=1e9.out";
  await(fmt::format("[ $(squeue -h | wc -l) = 1 -a -e '{}/history.csv' ] && sleep 0.5", last));
  shell(fmt::format("scancel --batch --signal=USR1 {}_2", job));
  await(fmt::format("grep Resuming halocline-{}.log", job));
  write(last + "/STOP", "");
  await("[ -z \"$(squeue -h)\" ]");

  EXPECT_EQ(summary(name + "-time.end=0.1.out").at("time"), 0.1);
  EXPECT_EQ(summary(name + "-time.end=1%2F5.out").at("time"), 0.2);
  EXPECT_EQ(summary(last).at("stop_reason"), "STOP file");
  EXPECT_EQ(occurrences(shell("cat *.log").out, "starts at"), 4);
  EXPECT_FALSE(std::filesystem::exists(folder / "x"));
}

}  // namespace
}  // namespace halocline
