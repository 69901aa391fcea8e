// The statistics against sums over snapshots, taken the plain way, and against exact flows.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <complex>
#include <cstring>
#include <numbers>

#include "solver/io/field_files.hpp"
#include "solver/io/hdf5_reader.hpp"
#include "solver/statistics/statistics_file.hpp"
#include "tests/support/model_test.hpp"

namespace halocline {
namespace {

using Values = std::vector<double>;

class Averages : public ModelTest {
 protected:
  void TearDown() override {
    world.barrier();
    if (world.is_root()) std::filesystem::remove(path);
  }

  /// Takes a sample and a snapshot after each of these many steps, and writes the statistics.
  void average(const std::string& text, const std::vector<int>& batches) {
    setup = parse_case(text + "\ntime.steps = 99\nstatistics.start = 0", "test");
    const std::vector<std::string> names = setup.variables();
    snapshots.clear();
    times = {0};
    on_device([&](auto& link) {
      const auto model = make_model(link, setup);
      model->start({});
      for (const int steps : batches) {
        model->advance(steps);
        model->take_sample();
        times.push_back(model->clock().time);
        write_snapshot(world, path, setup.grid, {}, model->snapshot({names.begin(), names.end()}));
        for (const std::string& name : names) snapshots[name].push_back(read(name));
        world.barrier();
      }
      write_statistics(world, path, setup, model->statistics());
    });
  }

  Values read(const std::string& name) const {
    const auto shape = Hdf5Reader(path).shape(name);
    Values values(std::ranges::fold_left(shape, hsize_t{1}, std::multiplies()));
    const Hdf5Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    EXPECT_GE(H5LTread_dataset_double(file.get(), name.c_str(), values.data()), 0);
    return values;
  }

  Cell cell_at(Index n) const {
    const int nx = setup.grid.axes[X].cells();
    return {static_cast<int>(n % nx), static_cast<int>(n % setup.grid.plane_size() / nx),
            static_cast<int>(n / setup.grid.plane_size())};
  }

  /// A cell's place on the axes that are not periodic.
  Index point_of(Index n) const {
    Index point = 0;
    for (const int d : {Z, Y, X}) {
      if (!setup.grid.axes[d].periodic) point = point * setup.grid.axes[d].cells() + cell_at(n)[d];
    }
    return point;
  }

  /// Of value(sample, cell), over time and the periodic axes.
  template <class Value>
  Values mean_of(Value value) const {
    const Index cells = setup.grid.cells();
    Values mean(point_of(cells - 1) + 1);
    for (std::size_t s = 0; s + 1 < times.size(); ++s) {
      const double weight = (times[s + 1] - times[s]) / times.back() * static_cast<double>(mean.size()) / cells;
      for (Index n = 0; n < cells; ++n) mean[point_of(n)] += weight * value(s, n);
    }
    return mean;
  }

  /// From the departures, by a Fourier sum along the line through each cell.
  Values spectrum_of(const std::string& name, int d) const {
    const Axis& axis = setup.grid.axes[d];
    const int modes = axis.cells() / 2 + 1;
    const Index stride = d == X ? 1 : d == Y ? setup.grid.axes[X].cells() : setup.grid.plane_size();
    Values spectrum;
    for (int k = 0; k < modes; ++k) {
      const Values energy = mean_of([&, &q = snapshots.at(name)](std::size_t s, Index n) {
        std::complex<double> mode;
        for (int i = 0; i < axis.cells(); ++i) {
          mode += q[s][n + (i - cell_at(n)[d]) * stride] * std::polar(1.0, two_pi * k * i / axis.cells());
        }
        return (k == 0 || 2 * k == axis.cells() ? 1 : 2) * std::norm(mode / static_cast<double>(axis.cells()));
      });
      spectrum.resize(energy.size() * modes);
      for (std::size_t n = 0; n < energy.size(); ++n) spectrum[n * modes + k] = energy[n] * axis.length() / two_pi;
    }
    return spectrum;
  }

  void expect_as_from_snapshots(double tolerance) {
    const std::vector<std::string> names = setup.variables();
    for (const std::string& name : names) {
      std::vector<Values>& q = snapshots.at(name);
      const Values mean = mean_of([&](std::size_t s, Index n) { return q[s][n]; });
      EXPECT_LT(max_difference(read("mean_" + name), mean), tolerance) << name;
      for (Values& sample : q) {
        for (Index n = 0; n < std::ssize(sample); ++n) sample[n] -= mean[point_of(n)];
      }
    }
    for (auto a = names.begin(); a != names.end(); ++a) {
      for (auto b = a; b != names.end(); ++b) {
        const Values covariance = mean_of(
            [&p = snapshots.at(*a), &q = snapshots.at(*b)](std::size_t s, Index n) { return p[s][n] * q[s][n]; });
        EXPECT_LT(max_difference(read("cov_" + *a + *b), covariance), tolerance) << *a << *b;
      }
      for (const int d : setup.statistics.value().spectra) {
        const std::string name = fmt::format("spectrum_{}_{}", setup.grid.axis_name(d), *a);
        EXPECT_LT(max_difference(read(name), spectrum_of(*a, d)), tolerance) << name;
      }
    }
  }

  static constexpr double two_pi = 2 * std::numbers::pi;
  Path path = std::filesystem::temp_directory_path() /
              fmt::format("halocline-statistics-{}.h5", World().gather(std::int64_t{getpid()}).front());
  Case setup;
  Values times;
  std::map<std::string, std::vector<Values>> snapshots;
};
ON_EACH_DEVICE(Averages);

/// Stirred and heated, with the axes that are not named stretched between walls.
std::string stirred(const std::string& cells, const std::string& periodic, bool is_heated) {
  const bool is_3d = std::ranges::count(cells, ',') == 2;
  std::string text = fmt::format("grid.cells = [{}]\ngrid.size = [2, 3{}]\nfluid.viscosity = 0.02\ninitial.noise = 1\n",
                                 cells, is_3d ? ", 1.5" : "");
  if (is_heated) text += "fluid.diffusivity = 0.03\ninitial.temperature = '3 + sin(3*x)*cos(2*y)'\n";
  for (const char axis : std::string(is_3d ? "xyz" : "xy")) {
    const bool is_periodic = periodic.contains(axis);
    text +=
        is_periodic ? fmt::format("boundary.{} = 'periodic'\n", axis) : fmt::format("grid.stretch.{} = 1.1\n", axis);
  }
  return text;
}

TEST_P(Averages, AreThoseOfTheSnapshotsWhicheverAxesArePeriodic) {
  for (const char* periodic : {"", "x", "y", "z", "xy", "xz", "yz", "xyz"}) {
    SCOPED_TRACE(periodic);
    average(stirred("7, 2, 6", periodic, false), {1, 3});
    EXPECT_EQ(setup.statistics.value().spectra.size(), std::strlen(periodic));
    expect_as_from_snapshots(1e-14);
  }
  for (const char* periodic : {"", "x", "y", "xy"}) {
    SCOPED_TRACE(fmt::format("{} in 2-D", periodic));
    average(stirred("8, 7", periodic, periodic[0] == 'x'), {2, 1});
    expect_as_from_snapshots(1e-14);
  }
}

TEST_P(Averages, SpanSeveralTilesAndBatches) {
  average(stirred("18, 19, 9", "xy", true), {1, 2});
  expect_as_from_snapshots(1e-13);
  average(stirred("17, 3, 18", "xz", true) + "precision = 'single'\ntime.implicit = 'all'", {1, 2});
  expect_as_from_snapshots(1e-5);
}

TEST_P(Averages, HaveSpectraWhereThePressureTakesAMatmul) {
  for (const char* cells : {"37, 4, 6", "4, 37, 6", "37, 6"}) {
    average(stirred(cells, "xy", false), {1, 2});
    expect_as_from_snapshots(1e-13);
  }
}

TEST_P(Averages, HaveTheSpectraThatAreAskedFor) {
  average(stirred("6, 5, 7", "xyz", false) + "statistics.spectra = ['y']", {1, 2});
  expect_as_from_snapshots(1e-14);
  EXPECT_TRUE(Hdf5Reader(path).has_dataset("spectrum_y_p"));
  EXPECT_FALSE(Hdf5Reader(path).has_dataset("kx") || Hdf5Reader(path).has_dataset("kz"));
}

TEST_P(Averages, KnownModeLandsInItsBinWithAllTheVariance) {
  for (const int d : {X, Y, Z}) {
    // A shear flow without viscosity is steady.
    const char axis = "xyz"[d];
    const char component = "uvw"[(d + 1) % 3];
    std::vector<std::string> velocity(3, "0");
    velocity[(d + 1) % 3] = fmt::format("'7 + 0.5*sin(1.5*{} + 1)'", axis);
    average(fmt::format("grid = {{ cells = [8, 9, 10], size = ['4*pi', '4*pi', '4*pi'] }}\nfluid.viscosity = 0\n"
                        "boundary = {{ x = 'periodic', y = 'periodic', z = 'periodic' }}\ninitial.velocity = [{}]",
                        fmt::join(velocity, ", ")),
            {1, 1});
    const Values wavenumbers = read(fmt::format("k{}", axis));
    Values expected(wavenumbers.size());
    expected[3] = 0.125 / 0.5;
    EXPECT_DOUBLE_EQ(wavenumbers[3], 1.5);
    EXPECT_LT(max_difference(read(fmt::format("spectrum_{}_{}", axis, component)), expected), 1e-14);
    EXPECT_NEAR(read(fmt::format("cov_{0}{0}", component))[0], 0.125, 1e-14);
    EXPECT_NEAR(read(fmt::format("mean_{}", component))[0], 7, 1e-14);
  }
}

TEST_P(Averages, SmallVarianceSurvivesALargeMean) {
  average(R"toml(
    grid = { cells = [8, 6], size = ["2*pi", 1] }
    fluid = { viscosity = 0, diffusivity = 0 }
    boundary.x = "periodic"
    initial.temperature = "1e6 + 0.01*sin(x)")toml",
          {1, 1});
  EXPECT_LT(max_difference(read("cov_TT"), Values(6, 5e-5)), 1e-11);
}

TEST_P(Averages, FrictionIsThatOfCouetteAndOpenChannelFlow) {
  const std::string layer = "grid = { cells = [4, 8], size = [1, 2] }\nboundary.x = 'periodic'\n";
  average(layer + "fluid.viscosity = 0.1\nboundary.y_max.velocity = [5, 0]\ninitial.velocity = ['2.5*y', 0]", {1, 2});
  EXPECT_NEAR(Hdf5Reader(path).attributes().at("friction_velocity"), 0.5, 1e-14);
  EXPECT_NEAR(Hdf5Reader(path).attributes().at("re_tau"), 0.5 * 1 / 0.1, 1e-13);
  world.barrier();

  // The wall bears the whole force. The discrete profile lies force h^2 / (8 viscosity) above the parabola.
  average(layer +
              "fluid = { viscosity = 0.1, force = [2, 0] }\nboundary.y_max = 'free-slip'\n"
              "initial.velocity = ['10*y*(4 - y) + 2.5/16', 0]",
          {1, 2});
  EXPECT_NEAR(Hdf5Reader(path).attributes().at("friction_velocity"), 2, 1e-13);
  EXPECT_NEAR(Hdf5Reader(path).attributes().at("re_tau"), 2 * 2 / 0.1, 1e-12);
}

}  // namespace
}  // namespace halocline
