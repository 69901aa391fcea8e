// Times the step of a case, as a whole and by phase, beside the copy bandwidth of the same device in the same run.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>

#include "comm/links.hpp"
#include "kernels/buffer.hpp"
#include "solver/flow/flow.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"
#include "tests/bench/timing.hpp"

namespace halocline {
namespace {

constexpr int stages = 3;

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
  std::ranges::generate(values, std::mt19937_64());  // zeros can move faster than real data
  const Buffer<Backend, double> from(link.backend(), values);
  const Buffer<Backend, double> to(link.backend(), count);
  const std::size_t bytes = from.span().size_bytes();
  const double seconds = median_seconds(link.world(), 9, [&] { link.backend().copy(to.data(), from.data(), bytes); });
  return 2.0 * static_cast<double>(bytes) * link.world().size() / seconds;
}

template <class Backend>
void benchmark(Link<Backend>& link, const Case& setup, int steps) {
  const World& world = link.world();
  const auto cells = static_cast<double>(setup.grid.cells());
  const auto model = make_flow(link, setup);
  model->start({});
  const double bytes_per_cell = world.max(static_cast<double>(model->allocated_bytes())) * world.size() / cells;
  const auto run = [&] {
    model->advance(steps);
    if (model->clock().diverged) throw BadInput("the case diverged, so its time means nothing");
  };
  const double step_seconds = median_seconds(world, 5, run) / steps;
  Profile profile;
  link.backend().profile = &profile;
  run();
  link.backend().profile = nullptr;

  const double bandwidth = copy_bandwidth(link);
  const double word_seconds = cells * sizeof(double) / bandwidth;
  const auto row = [&](const std::string& name, double seconds) {
    say(world, "{:<20}{:>12.4f}{:>16.2f}{:>12.0f}", name, 1e9 * seconds / cells, seconds / stages / word_seconds,
        bandwidth / 1e9);
  };
  say(world, "{:<20}{:>12}{:>16}{:>12}", "", "ns/cell/step", "words/stage", "copy GB/s");
  for (const auto& [phase, seconds] : profile) row(phase, world.max(seconds) / steps);
  row("whole step", step_seconds);
  say(world, "{:.1f} bytes per cell", bytes_per_cell);
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) try {
  using namespace halocline;
  const MpiSession session;
  const World world;
  CLI::App app("Times the step of a flow case");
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
  require_slabs(setup, world.size());
  const Placement placement = place_ranks(world, {on_cpu ? DeviceChoice::cpu : DeviceChoice::automatic});
  say(world, "{}, cells {}: {}", source.file.string(), setup.settings["grid.cells"], describe_device(world, placement));
  with_link(world, placement, [&](auto& link) { benchmark(link, setup, steps); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
