// The shipped examples against published results.
#include <fmt/format.h>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

class Published : public DeviceCommandTest {
 protected:
  /// The largest distance of a cavity run's centre-line profiles from those of Botella and Peyret 1998,
  /// Computers & Fluids 27, 421, mirrored so that the lid moves in +x.
  double cavity_error() const {
    const std::map<double, double> u_of_y{
        {0.0547, -0.1812881}, {0.0625, -0.2023300}, {0.0703, -0.2228955}, {0.1016, -0.3004561}, {0.1719, -0.3885691},
        {0.2813, -0.2803696}, {0.4531, -0.1081999}, {0.5000, -0.0620561}, {0.6172, 0.0570178},  {0.7344, 0.1886747},
        {0.8516, 0.3372212},  {0.9531, 0.4723329},  {0.9609, 0.5169277},  {0.9688, 0.5808359},  {0.9766, 0.6644227}};
    const std::map<double, double> v_of_x{
        {0.0625, 0.2807056},  {0.0703, 0.2962703},  {0.0781, 0.3099097},  {0.0938, 0.3330442},  {0.1563, 0.3769189},
        {0.2266, 0.3339924},  {0.2344, 0.3253592},  {0.5000, 0.0257995},  {0.8047, -0.3202137}, {0.8594, -0.4264545},
        {0.9063, -0.5264392}, {0.9453, -0.4103754}, {0.9531, -0.3553213}, {0.9609, -0.2936869}, {0.9688, -0.2279225}};
    const Path file = Path("cavity.out") / summary("cavity.out").at("fields").get<std::string>();
    const std::vector<double> centres = dataset(file, "x");
    const auto bilinear = [&](const std::vector<double>& field, double x, double y) {
      const auto locate = [&](double at) {
        const std::size_t i = std::ranges::upper_bound(centres, at) - centres.begin() - 1;
        return std::pair{i, (at - centres[i]) / (centres[i + 1] - centres[i])};
      };
      const auto [i, across] = locate(x);
      const auto [j, up] = locate(y);
      const double* low = &field[j * centres.size() + i];
      const double* high = low + centres.size();
      return std::lerp(std::lerp(low[0], low[1], across), std::lerp(high[0], high[1], across), up);
    };
    const std::vector<double> u = dataset(file, "u");
    const std::vector<double> v = dataset(file, "v");
    double error = 0;
    for (const auto& [y, value] : u_of_y) error = max_or_nan(error, std::abs(bilinear(u, 0.5, y) - value));
    for (const auto& [x, value] : v_of_x) error = max_or_nan(error, std::abs(bilinear(v, x, 0.5) - value));
    fmt::print("largest error {:.4f}\n", error);
    return error;
  }
};
ON_EACH_DEVICE(Published);

TEST_P(Published, CavityAsShipped) {
  run("inputs/cavity.toml");
  EXPECT_LT(cavity_error(), 0.02);
}

TEST_P(Published, CavityOn128Cells) {
  run("inputs/cavity.toml --set grid.cells=[128,128] --set time.end=80");
  EXPECT_LT(cavity_error(), 0.005);
}

// CaNS (Costa 2018, Computers & Mathematics with Applications 76, 1853) has the same scheme. These are the energies
// that its commit 245a233 gives at t = 0, 1, ... 10.
TEST_P(Published, TaylorGreenEqualsCansToRoundOff) {
  const std::vector<double> expected{1.250000000000e-01, 1.245158876773e-01, 1.239209792832e-01, 1.230505158232e-01,
                                     1.216294070021e-01, 1.188728073903e-01, 1.134783435270e-01, 1.050860566760e-01,
                                     9.441693478940e-02, 8.264581240752e-02, 7.129383888563e-02};
  run("inputs/taylor_green.toml --set time.dt=0.02 --set output.history.time=1");
  std::vector<double> ratios = history("taylor_green.out").at("kinetic_energy");
  ASSERT_EQ(ratios.size(), expected.size());
  std::ranges::transform(ratios, expected, ratios.begin(), std::divides());
  const double error = max_difference(ratios, std::vector(ratios.size(), 1.0));
  fmt::print("largest relative error {:.1e}\n", error);
  EXPECT_LT(error, 1e-10);
}

class Resolved : public DeviceCommandTest {};
INSTANTIATE_TEST_SUITE_P(, Resolved, testing::Values("gpu"), [](const auto& test) { return test.param; });

// Albensoeder and Kuhlmann 2005, JCP 206, 536, turned so that the lid is at y = 1 and moves in +x.
TEST_P(Resolved, CubicCavityHasThePublishedExtrema) {
  run("inputs/cubic_cavity.toml");
  EXPECT_EQ(summary("cubic_cavity.out").at("steady").at("reached"), true);
  // With an even count of cells, each centre line lies on the faces of its own component, between two planes.
  const Path file = Path("cubic_cavity.out") / summary("cubic_cavity.out").at("checkpoint").get<std::string>();
  const Index n = std::ssize(dataset(file, "x"));
  const auto profile = [&](const char* name, Index along, Index across) {
    const std::vector<double> field = dataset(file, name);
    std::vector<double> values(n);
    for (Index i = 0; i < n; ++i) {
      const Index place = n / 2 * n * n + (n / 2 - 1) * across + i * along;
      values[i] = (field[place] + field[place - n * n]) / 2;
    }
    return values;
  };
  const std::vector<double> u = profile("u", n, 1);
  const std::vector<double> v = profile("v", 1, n);
  for (const auto& [found, expected] : {std::pair{std::ranges::min(u), -0.2803833},
                                        {std::ranges::min(v), -0.4350186},
                                        {std::ranges::max(v), 0.2466511}}) {
    fmt::print("{:.5f}, {:+.2f}%\n", found, 100 * (found / expected - 1));
    EXPECT_NEAR(found / expected, 1, 0.01);
  }
}

// Moser, Kim and Mansour 1999, Phys. Fluids 11, 943.
TEST_P(Resolved, ChannelTurnsTurbulentAndHasThePublishedProfiles) {
  const std::map<double, double> velocity_of_distance{{1.3396, 1.3339}, {5.3381, 5.1133}, {10.412, 8.7741},
                                                      {15.281, 10.967}, {30.019, 13.87},  {58.503, 15.714},
                                                      {101.97, 17.2},   {160.66, 18.235}};
  run("inputs/channel.toml --set output.fields=false --set output.checkpoint=false");
  const nlohmann::json results = summary("channel.out").at("results");
  const double friction_velocity = results.at("friction_velocity");
  const double re_tau = results.at("re_tau");
  const auto both_walls = [&](const char* name) {
    const std::vector<double> whole = dataset("channel.out/statistics.h5", name);
    std::vector<double> half(whole.size() / 2);
    for (std::size_t n = 0; n < half.size(); ++n) half[n] = (whole[n] + whole.rbegin()[n]) / 2;
    return half;
  };
  const auto expect_within = [](const std::string& name, double found, double published, double tolerance) {
    fmt::print("{}: {:.4g}, {:+.2f}%\n", name, found, 100 * (found / published - 1));
    EXPECT_NEAR(found / published, 1, tolerance) << name;
  };

  expect_within("Re_tau", re_tau, 178.12, 0.02);
  const std::vector<double> z = dataset("channel.out/statistics.h5", "z");
  const std::vector<double> mean = both_walls("mean_u");
  for (const auto& [distance, velocity] : velocity_of_distance) {
    const double place = distance / re_tau - 1;
    const std::size_t n = std::ranges::lower_bound(z, place) - z.begin();
    const double found = std::lerp(mean.at(n - 1), mean.at(n), (place - z[n - 1]) / (z[n] - z[n - 1]));
    expect_within(fmt::format("U+ at y+ = {}", distance), found / friction_velocity, velocity, 0.02);
  }
  for (const auto& [name, peak] : {std::pair{"cov_uu", 2.6581}, {"cov_vv", 1.0873}, {"cov_ww", 0.8362}}) {
    expect_within(name, std::sqrt(std::ranges::max(both_walls(name))) / friction_velocity, peak, 0.04);
  }
}

// The 512^3 spectral solution of the High-Order CFD Workshop, case C3.5, at t = 1, 2, ... 10.
TEST_P(Resolved, TaylorGreenFollowsTheSpectralSolution) {
  const std::vector<double> energies{0.1245152674, 0.1239167658, 0.1230238786,  0.1215081944,  0.1184357514,
                                     0.1135811127, 0.1070247321, 0.09828988343, 0.08640385822, 0.07447916816};
  const double peak_dissipation = 0.0128575;
  const Outcome outcome = halocline(
      "run inputs/taylor_green.toml --device gpu --set grid.cells=[512,512,512] --set output.fields=false "
      "--set output.checkpoint=false");
  if (outcome.err.contains("of memory per rank")) GTEST_SKIP() << outcome.err;
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  const auto columns = history("taylor_green.out");
  const std::vector<double>& times = columns.at("time");
  const std::vector<double>& energy = columns.at("kinetic_energy");
  double energy_error = 0;
  for (int t = 1; t <= 10; ++t) {
    const std::size_t n = std::ranges::lower_bound(times, t) - times.begin();
    const double value = std::lerp(energy.at(n - 1), energy.at(n), (t - times[n - 1]) / (times[n] - times[n - 1]));
    energy_error = max_or_nan(energy_error, std::abs(value / energies[t - 1] - 1));
  }
  const double peak_error = std::ranges::max(columns.at("dissipation")) / peak_dissipation - 1;
  fmt::print("energy within {:.3f}%, peak dissipation {:+.2f}%\n", 100 * energy_error, 100 * peak_error);
  EXPECT_LT(energy_error, 0.01);
  EXPECT_LT(std::abs(peak_error), 0.03);
}

}  // namespace
}  // namespace halocline
