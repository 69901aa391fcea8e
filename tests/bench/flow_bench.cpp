// Times the step of a case, as a whole and by phase, beside the copy bandwidth of the same device in the same run.
#include "tests/bench/case_bench.hpp"

namespace halocline {
namespace {

constexpr int stages = 3;

template <class Backend>
void benchmark(Link<Backend>& link, const Case& setup, int steps) {
  const World& world = link.world();
  const auto cells = static_cast<double>(setup.grid.cells());
  const auto model = make_model(link, setup);
  model->start({});
  const double bytes_per_cell = world.max(static_cast<double>(model->allocated_bytes())) * world.size() / cells;
  const double step_seconds = seconds_per_step(world, *model, steps);
  const Profile profile = profile_step(link, *model, steps);
  const auto after_a_step = [&] {
    model->advance(1);
    model->clock();
    const Stopwatch watch;
    model->take_sample();
    return world.max(watch.seconds());
  };
  const double sample_seconds = setup.statistics ? median_of(5, after_a_step) : 0;

  const double bandwidth = copy_bandwidth(link);
  const double word_seconds = cells * sizeof(double) / bandwidth;
  const auto row = [&](const std::string& name, double seconds) {
    say(world, "{:<28}{:>12.4f}{:>16.2f}{:>12.0f}", name, 1e9 * seconds / cells, seconds / stages / word_seconds,
        bandwidth / 1e9);
  };
  say(world, "{:<28}{:>12}{:>16}{:>12}", "", "ns/cell/step", "words/stage", "copy GB/s");
  for (const auto& [phase, seconds] : profile) row(phase, seconds);
  row("whole step", step_seconds);
  say(world, "{:.1f} bytes per cell", bytes_per_cell);
  if (!setup.statistics) return;
  say(world, "A sample of the statistics takes {:.1f} words, or {:.3f} steps", sample_seconds / word_seconds,
      sample_seconds / step_seconds);
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) {
  return halocline::run_benchmark(argc, argv, [](auto&... arguments) { halocline::benchmark(arguments...); });
}
