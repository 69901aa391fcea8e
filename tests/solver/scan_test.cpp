// The conductivity of voxel images.
#include <gmock/gmock.h>
#include <unistd.h>

#include "solver/io/files.hpp"
#include "tests/support/model_test.hpp"
#include "tests/support/porous.hpp"

namespace halocline {
namespace {

using testing::HasSubstr;

class Scan : public ModelTest {
 protected:
  ModelOutcome measure(const Voxels& voxels, std::vector<std::string> settings = {}) {
    const Path file = std::filesystem::temp_directory_path() / fmt::format("halocline-scan-{}.npy", getpid());
    voxels.write_npy(file);
    settings.insert(settings.begin(), "geometry.image=" + file.string());
    ModelOutcome outcome = run(*read_file("inputs/tortuosity.toml"), settings);
    std::filesystem::remove(file);
    EXPECT_FALSE(outcome.clock.diverged);
    return outcome;
  }

  void expect_blocked(const Voxels& voxels) {
    const ModelOutcome outcome = measure(voxels);
    for (const char* name : {"effective_conductivity", "heat_flux.z_min", "heat_flux.z_max", "percolating_fraction"}) {
      EXPECT_EQ(outcome.results.at(name), 0) << name;
    }
    EXPECT_EQ(outcome.results.at("tortuosity"), INFINITY);
    EXPECT_THAT(outcome.remarks, HasSubstr("Nothing percolates"));
  }
};
ON_EACH_DEVICE(Scan);

/// TauFactor gives 0.116117, at a flux spread of 1e-4.
TEST_P(Scan, SpheresAgreeWithTauFactor) {
  const auto results = measure(porous_cube(64)).results;
  EXPECT_NEAR(results.at("effective_conductivity") / 0.116117, 1, 2e-4);
  EXPECT_NEAR(results.at("tortuosity") * results.at("effective_conductivity"), results.at("volume_fraction.pore"),
              1e-12);
  EXPECT_LE(results.at("iterations"), 17);
}

TEST_P(Scan, FullBlockConductsAsItsPhase) {
  const auto results =
      measure(Voxels{{9, 10, 11}}.paint([](int, int, int) { return 200; }), {"geometry.voxel=[1e-6,2e-6,5e-6]"})
          .results;
  EXPECT_NEAR(results.at("effective_conductivity"), 1, 1e-8);
  EXPECT_NEAR(results.at("tortuosity"), 1, 1e-8);
  EXPECT_NEAR(results.at("heat_flux.z_min") * 55e-6, 1, 1e-8);
  EXPECT_EQ(results.at("volume_fraction.solid"), 0);
}

TEST_P(Scan, BlockedSamplesGiveZero) {
  const Cell counts{12, 12, 12};
  expect_blocked({counts});
  expect_blocked(Voxels{counts}.paint([](int, int, int k) { return k != 7; }));
  expect_blocked(Voxels{counts}.paint([](int i, int, int k) { return i == 3 ? k < 11 : i == 5 && k > 0; }));
  expect_blocked(Voxels{counts}.paint([](int i, int j, int k) { return i == k && j == k; }));
  expect_blocked(Voxels{counts}.paint([](int i, int, int k) { return (i < 6) == (k < 6); }));
  expect_blocked(Voxels{counts}.paint([](int i, int j, int k) { return (i + j + k) % 2; }));
  Voxels sealed = porous_cube(40);
  expect_blocked(sealed.paint([&](int i, int j, int k) { return k == 17 ? 0 : sealed.at(i, j, k); }));
}

TEST_P(Scan, IslandsAndDeadEndsChangeNothing) {
  const auto channel = [](int i, int j, int) { return i < 2 && j < 3; };
  const ModelOutcome outcome = measure(Voxels{{16, 12, 20}}.paint([&](int i, int j, int k) {
    const bool is_island = i > 4 && i % 3 > 0 && j % 4 > 0 && k % 6 > 0;
    return channel(i, j, k) || is_island || (i == 3 && k < 9);
  }),
                                       {"probes.edge=[2, 1, 10]"});
  EXPECT_NEAR(outcome.results.at("effective_conductivity"), 6.0 / (16 * 12), 1e-10);
  EXPECT_NEAR(outcome.results.at("percolating_fraction"), 6.0 / (16 * 12), 1e-14);
  EXPECT_NEAR(outcome.results.at("probes.edge.T"), 0.5, 1e-8);
  EXPECT_LT(error(outcome, "T", "x < 2 && y < 3 ? 1 - z/20 : abs(x - 3.5) < 0.1 && z < 9"), 1e-8);
}

/// It runs the height of the box eleven times, and so in and out of every slab.
TEST_P(Scan, WindingPathIsFound) {
  Voxels path{{21, 3, 24}};
  path.paint([](int i, int j, int k) {
    const bool is_upright = i % 2 == 0 && k > (i == 0 ? -1 : 0) && k < (i == 20 ? 24 : 23);
    return j == 1 && (is_upright || (i % 2 == 1 && k == (i % 4 == 1 ? 22 : 1)));
  });
  const auto length = static_cast<double>(std::ranges::count(path.values, 1));
  EXPECT_NEAR(measure(path).results.at("effective_conductivity") * length * 21 * 3 / 24, 1, 1e-7);
  path.at(10, 1, 12) = 0;
  expect_blocked(path);
}

TEST_P(Scan, RandomGrainsOfHighContrastConverge) {
  std::mt19937 engine(5);
  for (const unsigned percent : {10, 32, 60}) {
    const Voxels grains = Voxels{{31, 29, 37}}.paint([&](int, int, int) { return engine() % 100 < percent; });
    const auto results = measure(grains, {"phase.0.conductivity=1e-6"}).results;
    EXPECT_LE(results.at("iterations"), 50) << percent;
    EXPECT_NEAR(results.at("heat_flux.z_min") / results.at("heat_flux.z_max"), -1, 1e-7);
    const auto strict = measure(grains, {"phase.0.conductivity=1e-6", "solver.tolerance=1e-13"}).results;
    EXPECT_NEAR(results.at("effective_conductivity") / strict.at("effective_conductivity"), 1, 3e-8);
  }
}

TEST_P(Scan, LaterPhasesWinAndManyAreAsGoodAsFew) {
  std::string phases = "phase=[{values=[0,255], conductivity=1e9}";
  double resistance = 0;
  for (int n = 0; n < 20; ++n) {
    phases += fmt::format(", {{values={}, conductivity={}}}", 10 * n, n + 1);
    resistance += n < 19 ? 1.0 / (n + 1) : 2;
  }
  const auto results = measure(Voxels{{4, 5, 20}}.paint([](int, int, int k) { return 10 * k; }),
                               {phases + ", {where='z > 19', conductivity=0.5}]"})
                           .results;
  EXPECT_NEAR(results.at("effective_conductivity"), 20 / resistance, 1e-7);
  EXPECT_EQ(results.at("volume_fraction.phase_0"), 0);
  EXPECT_NEAR(results.at("volume_fraction.phase_21"), 0.05, 1e-15);
}

}  // namespace
}  // namespace halocline
