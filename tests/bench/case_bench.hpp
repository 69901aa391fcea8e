// What the benchmarks of whole cases share.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "comm/links.hpp"
#include "kernels/buffer.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"
#include "solver/run/models.hpp"
#include "tests/bench/timing.hpp"

namespace halocline {

/// The median over repeats of the slowest rank's time.
template <class Work>
double median_seconds(const World& world, int repeats, Work work) {
  return median_of(repeats, [&] {
    world.barrier();
    const Stopwatch watch;
    work();
    return world.max(watch.seconds());
  });
}

/// Bytes read and written per second by all ranks together, on arrays far larger than any cache.
template <class Backend>
double copy_bandwidth(Link<Backend>& link) {
  const Index count = (Index{1} << 27) / (std::is_same_v<Backend, Cpu> ? link.world().size() : 1);
  std::vector<double> values(count);
  // Zeros can move faster than real data.
#pragma omp parallel for
  for (Index n = 0; n < count; ++n) values[n] = std::sqrt(n);
  const Buffer<Backend, double> from(link.backend(), values);
  const Buffer<Backend, double> to(link.backend(), count);
  const std::size_t bytes = from.span().size_bytes();
  const double seconds = median_seconds(link.world(), 9, [&] { link.backend().copy(to.data(), from.data(), bytes); });
  return 2.0 * static_cast<double>(bytes) * link.world().size() / seconds;
}

/// The time of one step, from batches of them.
inline double seconds_per_step(const World& world, Model& model, int steps) {
  return median_seconds(world, 5,
                        [&] {
                          model.advance(steps);
                          if (model.clock().diverged) throw BadInput("the case diverged, so its time means nothing");
                        }) /
         steps;
}

/// The seconds of one step by phase.
template <class Backend>
Profile profile_step(Link<Backend>& link, Model& model, int steps) {
  Profile profile;
  add_to_profile(link.backend(), profile, [&] { model.advance(steps); });
  for (auto& [phase, seconds] : profile) seconds = link.world().max(seconds) / steps;
  return profile;
}

/// Reads the command line, and calls benchmark(link, case, steps).
template <class Benchmark>
int run_benchmark(int argc, char** argv, Benchmark benchmark) try {
  const MpiSession session;
  const World world;
  CLI::App app("Times the step of a case");
  CaseRequest source;
  bool on_cpu = false;
  int steps = 10;
  app.add_option("case", source.file)->required();
  app.add_option("--set", source.overrides)->allow_extra_args(false);
  app.add_flag("--cpu", on_cpu, "Use CPUs even where there are GPUs");
  app.add_option("--steps", steps, "Steps in each timed batch")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  Case setup = load_case(world, source);
  setup.time.end = unlimited;
  if (setup.statistics) setup.statistics->start = 0;
  require_slabs(setup, world.size());
  const Placement placement = place_ranks(world, {on_cpu ? DeviceChoice::cpu : DeviceChoice::automatic});
  say(world, "{}, {} cells: {}", source.file.string(), setup.grid.cells(), describe_device(world, placement));
  with_link(world, placement, [&](auto& link) { benchmark(link, setup, steps); });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace halocline
