// The run command: from a case to its summary.
#include <algorithm>

#include "comm/links.hpp"
#include "solver/flow/flow.hpp"
#include "solver/flow/memory.hpp"
#include "solver/io/field_files.hpp"
#include "solver/io/summary.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"
#include "solver/run/recorder.hpp"
#include "solver/run/schedule.hpp"
#include "solver/version.hpp"

namespace halocline {
namespace {

/// The root decides, since a shared file system may show each node another state.
Origin agree_on_origin(const World& world, const Case& setup, const OutputFolder& folder,
                       const ResumeRequest& request) {
  Origin origin;
  world.on_root([&] {
    try {
      origin = find_origin(setup, folder, request);
    } catch (const std::filesystem::filesystem_error& error) {
      throw BadInput(fmt::format("{} cannot be read: {}", error.path1().string(), error.code().message()));
    }
  });
  std::string checkpoint = origin.checkpoint;
  world.broadcast(checkpoint);
  origin.checkpoint = checkpoint;
  origin.is_finished = world.any(origin.is_finished);
  return origin;
}

void require_memory(const World& world, const Case& setup, const Placement& placement) {
  world.agree([&] {
    const auto needed = static_cast<double>(FlowMemory::most_bytes(setup, world.size()));
    const auto available = static_cast<double>(placement.memory_bytes);
    if (needed <= available) return;
    throw BadInput(fmt::format("grid.cells needs {} of memory per rank, and rank {} has {}: use fewer cells or more {}",
                               describe_bytes(needed), world.rank(), describe_bytes(available),
                               placement.gpu ? "GPUs" : "nodes"));
  });
}

void load_state(const World& world, const Case& setup, const Origin& origin, Model& model) {
  if (origin.checkpoint.empty()) return model.start();
  Checkpoint checkpoint;
  world.agree([&] { checkpoint = open_checkpoint(origin.checkpoint); });
  model.restore(checkpoint.state,
                std::ranges::any_of(changes_between(checkpoint.setup, setup), &Change::alters_result));
}

/// Takes the model to the end of the case, and notes in `summary` how far it came and how fast.
void march(const Case& setup, Model& model, Recorder& recorder, Summary& summary) {
  Clock& clock = summary.clock;
  const Index first_step = clock.step;
  const Stopwatch loop;
  while (!setup.time.is_reached(clock)) {
    const Stopwatch batch;
    model.advance(steps_until_next_look(setup, clock));
    clock = model.clock();
    summary.phase_seconds["steps"] += batch.seconds();
    summary.solve_seconds = loop.seconds();
    recorder.observe(clock);
  }
  const double cell_steps = static_cast<double>(setup.grid.cells()) * static_cast<double>(clock.step - first_step);
  if (cell_steps > 0) summary.ns_per_cell_step = 1e9 * summary.solve_seconds / cell_steps;
}

void report_end(const World& world, const OutputFolder& folder, const Summary& summary) {
  const std::string speed =
      summary.ns_per_cell_step ? fmt::format(", {:.3g} ns per cell and step", *summary.ns_per_cell_step) : "";
  say(world, "Finished at step {}, time {:g}, in {:.3g} s{}", summary.clock.step, summary.clock.time,
      summary.solve_seconds, speed);
  if (summary.is_steady) {
    const bool is_measured = summary.clock.change < unlimited;
    say(world, "{}{}", *summary.is_steady ? "Steady" : "Not steady yet",
        is_measured ? fmt::format(": the fastest change is {:.3g} per unit time", summary.clock.change) : "");
  }
  for (const auto& [name, value] : summary.results) say(world, "  {:<22}{:.10g}", name, value);
  say(world, "Results are in {}", folder.root().string());
}

}  // namespace

void run_case(const World& world, const RunRequest& request) {
  const Stopwatch since_start;
  const Case setup = load_case(world, request.source);
  require_slabs(setup.grid, world.size());
  const OutputFolder folder(request.output.empty() ? request.source.file.stem().concat(".out") : request.output);
  const Origin origin = agree_on_origin(world, setup, folder, request.resume);
  const auto say_origin = [&] {
    for (const std::string& note : origin.notes) say(world, "{}", note);
  };
  if (origin.is_finished) return say_origin();

  const Placement placement = place_ranks(world, request.device);
  require_memory(world, setup, placement);
  say(world, "Halocline {} ({})\n{}\nDevice      {}", version, commit, describe_case(setup, world.size()),
      describe_device(world, placement));
  say_origin();

  with_link(world, placement, [&](auto& link) {
    const std::unique_ptr<Model> model = make_flow(link, setup);
    load_state(world, setup, origin, *model);
    // Only now is all input known to be good, so only now does the folder change.
    world.on_root([&] { folder.prepare(setup.text, origin.last_kept_step, origin.damaged); });

    Summary summary;
    summary.ranks = world.size();
    summary.threads = placement.threads;
    summary.on_gpus = placement.binding.on_gpus();
    summary.bytes_per_rank = static_cast<Index>(world.max(static_cast<double>(model->allocated_bytes())));
    summary.provenance = gather_provenance(world, placement);
    summary.clock = model->clock();
    Recorder recorder(world, setup, *model, folder, origin.last_kept_step, summary.provenance);
    const auto conclude = [&](const char* failure) {
      summary.failure = failure;
      if (setup.time.steady > 0) summary.is_steady = setup.time.is_steady(summary.clock);
      summary.phase_seconds.insert(recorder.seconds().begin(), recorder.seconds().end());
      world.on_root([&] { write_summary(folder, summary); });
    };
    try {
      recorder.observe(summary.clock);
      summary.setup_seconds = since_start.seconds();
      march(setup, *model, recorder, summary);
    } catch (const Diverged& error) {
      conclude(error.what());
      throw;
    } catch (const BadInput& error) {
      conclude(error.what());
      throw;
    }
    summary.results = recorder.results();
    conclude("");
    report_end(world, folder, summary);
  });
}

}  // namespace halocline
