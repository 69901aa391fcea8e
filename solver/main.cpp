#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <regex>

#include "solver/run/commands.hpp"
#include "solver/run/signals.hpp"
#include "solver/version.hpp"

namespace halocline {
namespace {

/// A failure of one rank alone is left uncaught, and comes here without unwinding.
[[noreturn]] void end_job_on_exception() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::exception& error) {
    end_job(error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): it gets the message below
  }
  end_job("a library failed without saying why");
}

void add_case_options(CLI::App& command, CaseRequest& request) {
  command.add_option("case", request.file, "The case file")->required()->type_name("CASE.toml");
  command.add_option("--set", request.overrides, "Override any key of the case; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_device_options(CLI::App& command, DeviceRequest& request) {
  static const std::map<std::string, DeviceChoice> choices{
      {"auto", DeviceChoice::automatic}, {"gpu", DeviceChoice::gpu}, {"cpu", DeviceChoice::cpu}};
  command
      .add_option_function<std::string>(
          "--device", [&request](const std::string& name) { request.choice = choices.at(name); },
          "auto, the default, takes GPUs if every rank has one")
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
  command.add_flag("--share-gpu", request.share_gpu, "Let several ranks use one GPU, for testing");
}

/// Reads [[HH:]MM:]SS.
double parse_duration(const std::string& text) {
  std::smatch parts;
  if (text.size() > 64 || !std::regex_match(text, parts, std::regex(R"((?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?))"))) {
    throw BadInput(fmt::format("must be [[HH:]MM:]SS, such as 3:30:00 or 600, not '{}'", text));
  }
  double seconds = 0;
  for (const int n : {1, 2, 3}) seconds = 60 * seconds + (parts[n].matched ? std::stod(parts[n]) : 0);
  return seconds;
}

void add_duration(CLI::App& command, const std::string& name, const std::function<void(double)>& take,
                  const std::string& help) {
  const auto read = [name, take](const std::string& text) {
    try {
      take(parse_duration(text));
    } catch (const BadInput& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  command.add_option_function<std::string>(name, read, help)->type_name("[[HH:]MM:]SS");
}

ExitStatus run_command(const Job& job, int argc, char** argv) {
  const World& world = job.world;
  CLI::App app("Halocline: incompressible flow and heat conduction on structured grids, on many GPUs or CPUs",
               "halocline");
  app.set_version_flag("--version", fmt::format("Halocline {} ({})", version, commit));
  app.require_subcommand(1);
  RunRequest request;
  int ranks = world.size();

  CLI::App* run = app.add_subcommand("run", "Run a case, or resume it from its newest checkpoint");
  add_case_options(*run, request.source);
  run->add_option("--output", request.output, "The output folder; ./CASE.out by default")
      ->type_name("DIR")
      // A script's unset variable must not aim --overwrite at the default folder.
      ->check([](const std::string& path) { return std::string(path.empty() ? "must name a folder" : ""); });
  add_device_options(*run, request.device);
  run->add_option("--restart", request.resume.restart, "Start from this checkpoint")->type_name("FILE");
  run->add_flag("--overwrite", request.resume.overwrite, "Discard an earlier run's results");
  run->add_flag("--profile", request.profiles, "Time each part of a step, which slows small grids on GPUs");
  add_duration(
      *run, "--wall-time", [&](double seconds) { request.wall_time = seconds; },
      "Stop with a checkpoint within this time");
  add_duration(
      *run, "--hang-time", [&](double seconds) { job.watchdog.set_deadline(seconds); },
      "End the job if a rank is stuck for this long; 10:00 by default");

  CLI::App* check = app.add_subcommand("check", "Validate a case and describe it, without allocating");
  add_case_options(*check, request.source);
  check->add_option("--ranks", ranks, "The ranks to plan for")->check(CLI::Range(1, 1 << 24));

  Path checkpoint;
  CLI::App* inspect = app.add_subcommand("inspect", "Describe a checkpoint and verify its checksums");
  inspect->add_option("checkpoint", checkpoint, "The checkpoint")->required()->type_name("FILE.h5");

  CLI::App* devices = app.add_subcommand("devices", "Show each rank's host, GPU and binding");
  add_device_options(*devices, request.device);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    if (world.is_root()) app.exit(help);
    return finished;
  } catch (const CLI::ParseError& error) {
    throw BadInput(
        app.get_subcommands().empty()
            ? "the command must be run, check, inspect or devices. See halocline --help"
            : fmt::format("{}. See halocline {} --help", error.what(), app.get_subcommands().front()->get_name()));
  }
  job.watchdog.expect("the other ranks to start");
  if (run->parsed()) return run_case(job, request);
  release_stop_signals();
  if (inspect->parsed()) inspect_checkpoint(job, checkpoint);
  if (check->parsed()) check_case(world, request.source, ranks);
  if (devices->parsed()) list_devices(world, request.device);
  return finished;
}

}  // namespace
}  // namespace halocline

// NOLINTNEXTLINE(bugprone-exception-escape): see end_job_on_exception
int main(int argc, char** argv) {
  using namespace halocline;
  const Stopwatch start;
  hold_stop_signals();
  std::set_terminate(end_job_on_exception);
  Watchdog watchdog;
  const MpiSession session;
  catch_stop_signals();
  const World world;
  const auto fail = [&](const std::exception& error, ExitStatus status) {
    if (world.is_root()) print_error(error.what());
    return status;
  };
  try {
    return run_command({world, watchdog, start}, argc, argv);
  } catch (const BadInput& error) {
    return fail(error, bad_input);
  } catch (const Diverged& error) {
    return fail(error, diverged);
  }
}
