// Times a step of a heat case, or an iteration of a steady one, beside the copy bandwidth of the same device.
#include "solver/heat/memory.hpp"
#include "tests/bench/case_bench.hpp"

namespace halocline {
namespace {

/// What an explicit step of one pass reads and writes.
double bytes_per_cell(const Case& setup) {
  const MaterialFields fields(setup);
  return 1 + 2 * (setup.is_single ? 4 : 8) + 8 * fields.count();
}

template <class Backend>
void benchmark(Link<Backend>& link, const Case& setup, int steps) {
  const World& world = link.world();
  const auto cells = static_cast<double>(setup.grid.cells());
  const double bandwidth = copy_bandwidth(link);
  link.backend().peak_bytes = link.backend().held_bytes;
  const auto model = make_model(link, setup);
  model->start({});
  // A steady solve must not be over before it has been timed.
  if (setup.time.is_absent) steps = 1;
  const double seconds = seconds_per_step(world, *model, steps);
  for (const auto& [phase, part] : profile_step(link, *model, steps)) {
    say(world, "{:<20}{:>10.4f} ms", phase, 1e3 * part);
  }
  say(world, "{:<20}{:>10.4f} ms, {:.4g} Gcell/s", "whole step", 1e3 * seconds, cells / seconds / 1e9);
  if (setup.time.is_absent) {
    say(world, "{:<20}{:>10.4f} ms", "set-up", 1e3 * model->seconds_to_prepare());
  } else if (!setup.time.dt) {
    say(world, "{:.1f}% of copy bandwidth, on {} bytes per cell and step",
        100 * bytes_per_cell(setup) * cells / seconds / bandwidth, bytes_per_cell(setup));
  }
  say(world, "copy {:.0f} GB/s; {:.1f} bytes of memory per cell", bandwidth / 1e9,
      world.max(static_cast<double>(model->allocated_bytes())) * world.size() / cells);
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) {
  return halocline::run_benchmark(argc, argv, [](auto&... arguments) { halocline::benchmark(arguments...); });
}
