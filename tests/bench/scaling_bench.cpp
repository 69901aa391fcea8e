// Times one rank's share of a flow on many GPUs, on one GPU and over a model of the network. See docs/scaling.md.
#include "tests/bench/case_bench.hpp"
#include "tests/bench/modelled_link.hpp"

namespace halocline {
namespace {

struct Study {
  CaseRequest source;
  std::vector<int> ranks;
  std::vector<double> gigabytes_per_second{0};
  double latency_microseconds = 10;
  double peer_microseconds = 1;
  bool is_weak = false;
  bool compares_overlap = false;
  int steps = 4;
};

struct Times {
  double step;
  Profile phases;
};

Case case_for(const Study& study, int ranks) {
  CaseRequest source = study.source;
  Case setup = load_case(World(), source);
  if (setup.solid || setup.grid.dimensions != 3) throw BadInput("the case must be a 3-D flow");
  const auto& axes = setup.grid.axes;
  source.overrides.push_back(fmt::format("grid.cells=[{},{},{}]", axes[X].cells(), axes[Y].cells(),
                                         axes[Z].cells() * (study.is_weak ? ranks : 1)));
  setup = load_case(World(), source);
  setup.time.end = unlimited;
  setup.time.dt = 1e-9;  // what arrives is not what the flow needs, so it must hardly move
  setup.statistics.reset();
  require_slabs(setup, ranks);
  return setup;
}

Times time_step(const Study& study, int ranks, double gigabytes_per_second, bool overlaps) {
  const Case setup = case_for(study, ranks);
  Gpu gpu(0);
  ModelledLink link(gpu, ranks,
                    {1e9 * gigabytes_per_second, 1e-6 * study.latency_microseconds, 1e-6 * study.peer_microseconds},
                    overlaps);
  const auto model = make_model<Gpu>(link, setup);
  model->start({});
  const double step = seconds_per_step(World(), *model, study.steps);
  return {step, profile_step<Gpu>(link, *model, study.steps)};
}

void run_study(const Study& study) {
  const World world;
  say(world, "{}: one rank's share, on {}", study.source.file.string(),
      describe_device(world, place_ranks(world, {DeviceChoice::gpu})));
  say(world, "With a bandwidth, the network is a model, and the times are predictions. They are in ms for each step.");
  say(world, "{:>6}{:>8}{:>9}{:>10}{:>10}{:>13}{:>16}{:>16}{:>10}", "ranks", "GB/s", "overlap", "step", "momentum",
      "tridiagonal", "waits: halos", "interface rows", "sums");
  const auto row = [&](int ranks, double bandwidth, bool overlaps) {
    Times times = time_step(study, ranks, bandwidth, overlaps);
    const auto phase = [&](const char* name) { return 1e3 * times.phases[name]; };
    say(world, "{:>6}{:>8}{:>9}{:>10.3f}{:>10.3f}{:>13.3f}{:>16.3f}{:>16.3f}{:>10.3f}", ranks,
        bandwidth > 0 ? fmt::format("{:g}", bandwidth) : "-", overlaps ? "on" : "off", 1e3 * times.step,
        phase("momentum"), phase("tridiagonal"), phase(waiting_for_halos), phase(waiting_for_interface_rows),
        phase(waiting_for_sums));
    return times;
  };
  for (const int ranks : study.ranks) {
    for (const double bandwidth : ranks > 1 ? study.gigabytes_per_second : std::vector<double>{0}) {
      const Times on = row(ranks, bandwidth, true);
      if (!study.compares_overlap || bandwidth == 0) continue;
      const Times off = row(ranks, bandwidth, false);
      say(world, "Overlap hides {:.1f}% of the halos' time",
          100 * (off.step - on.step) / off.phases.at(waiting_for_halos));
    }
  }
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) try {
  const halocline::MpiSession session;
  halocline::Study study;
  CLI::App app("Times one rank's share of a flow on many GPUs");
  app.add_option("case", study.source.file)->required();
  app.add_option("--set", study.source.overrides)->allow_extra_args(false);
  app.add_option("--ranks", study.ranks, "Sizes of job: 1, which needs no link, or 4 and more")
      ->required()
      ->delimiter(',')
      ->check(CLI::Range(1, 1) | CLI::Range(4, 1 << 20));
  app.add_flag("--weak", study.is_weak, "The case is one rank's slab, not the whole grid");
  app.add_option("--bandwidth", study.gigabytes_per_second, "GB/s out of each GPU; 0, the default, adds no delay")
      ->delimiter(',')
      ->check(CLI::NonNegativeNumber);
  app.add_option("--latency", study.latency_microseconds, "Microseconds for each exchange")->capture_default_str();
  app.add_option("--per-peer", study.peer_microseconds, "Microseconds more for each peer")->capture_default_str();
  app.add_flag("--compare-overlap", study.compares_overlap, "Time it also with every halo waited for at once");
  app.add_option("--steps", study.steps, "Steps in each timed batch")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  halocline::run_study(study);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
