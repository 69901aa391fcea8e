#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <exception>

#include "solver/run/commands.hpp"
#include "solver/run/recorder.hpp"
#include "solver/version.hpp"

namespace halocline {
namespace {

enum ExitStatus { finished = 0, other_failure = 1, bad_input = 2, diverged = 3 };

void print_error(const char* message) { fmt::print(stderr, "halocline: error: {}\n", message); }

/// A failure of one rank alone is left uncaught, and ends the job here. Unwinding would run destructors that wait for
/// the other ranks, such as HDF5's and NCCL's, and hang.
[[noreturn]] void end_job() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::exception& error) {
    print_error(error.what());
  } catch (...) {
    print_error("a library failed without saying why");
  }
  MpiSession::abort(other_failure);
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
      ->check(CLI::IsMember(choices));
  command.add_flag("--share-gpu", request.share_gpu, "Let several ranks use one GPU, for testing");
}

void run_command(const World& world, int argc, char** argv) {
  CLI::App app("Halocline: incompressible flow on structured grids, on many GPUs or CPUs", "halocline");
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

  CLI::App* check = app.add_subcommand("check", "Validate a case and describe it, without allocating");
  add_case_options(*check, request.source);
  check->add_option("--ranks", ranks, "The ranks to plan for")->check(CLI::Range(1, 1 << 24));

  CLI::App* devices = app.add_subcommand("devices", "Show each rank's host, GPU and binding");
  add_device_options(*devices, request.device);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    if (world.is_root()) app.exit(help);
    return;
  } catch (const CLI::ParseError& error) {
    throw BadInput(app.get_subcommands().empty() ? "the command must be run, check or devices. See halocline --help"
                                                 : fmt::format("{}. See halocline {} --help", error.what(),
                                                               app.get_subcommands().front()->get_name()));
  }
  if (run->parsed()) run_case(world, request);
  if (check->parsed()) check_case(world, request.source, ranks);
  if (devices->parsed()) list_devices(world, request.device);
}

}  // namespace
}  // namespace halocline

// NOLINTNEXTLINE(bugprone-exception-escape): see end_job
int main(int argc, char** argv) {
  using namespace halocline;
  std::set_terminate(end_job);
  const MpiSession session;
  const World world;
  const auto fail = [&](const std::exception& error, ExitStatus status) {
    if (world.is_root()) print_error(error.what());
    return status;
  };
  try {
    run_command(world, argc, argv);
    return finished;
  } catch (const BadInput& error) {
    return fail(error, bad_input);
  } catch (const Diverged& error) {
    return fail(error, diverged);
  }
}
