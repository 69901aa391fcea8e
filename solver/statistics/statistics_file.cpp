#include "solver/statistics/statistics_file.hpp"

#include <fmt/format.h>

#include <numeric>

#include "solver/io/field_files.hpp"
#include "solver/statistics/layout.hpp"
#include "solver/statistics/window.hpp"

namespace halocline {
namespace {

/// One quantity of an array of running means, on the host.
class Quantity {
 public:
  Quantity(const World& world, const Grid& grid, const MeansLayout& layout, const StoredPlanes& stored, int number)
      : values(layout.planes.size() * layout.quantity_size()),
        world_(world),
        layout_(layout),
        is_whole_(grid.axes[layout.outer].periodic) {
    const std::size_t bytes = layout.quantity_size() * sizeof(double);
    if (values.empty()) return;
    stored.gather(values.data(), {stored.bytes.data() + number * bytes, bytes,
                                  static_cast<std::size_t>(layout.planes.size()), stored.plane_bytes()});
  }

  /// Where the outer axis is periodic, every rank is left with the mean over it.
  Quantity& average() {
    if (!is_whole_) return *this;
    std::vector<double> mean(layout_.quantity_size());
    const auto planes = static_cast<double>(layout_.scales.front().values.size());
    for (std::size_t n = 0; n < values.size(); ++n) mean[n % mean.size()] += values[n] / planes;
    world_.sum_in_any_order(mean);
    values = std::move(mean);
    return *this;
  }

  // These two follow `average`.
  /// Among the points of all ranks.
  Index first_point() const { return is_whole_ ? 0 : layout_.planes.begin * layout_.points; }
  void write(Hdf5Writer& file, const std::string& name) const {
    std::vector<Scale> scales(layout_.scales.begin() + 2, layout_.scales.end());
    if (!is_whole_) scales.insert(scales.begin(), layout_.scales.front());
    if (scales.size() < 2) return file.array(name, scales, is_whole_ ? values : from_all_ranks());
    const Range planes = !is_whole_ ? layout_.planes : Range{0, world_.is_root() ? scales.front().size() : 0};
    file.field(name, scales, {planes, std::as_bytes(std::span(values.data(), planes.size() > 0 ? values.size() : 0))});
  }

  std::vector<double> values;

 private:
  std::vector<double> from_all_ranks() const {
    std::vector<double> all(layout_.scales.front().values.size());
    std::ranges::copy(values, all.begin() + layout_.planes.begin);
    world_.sum_in_any_order(all);
    return all;
  }

  const World& world_;
  const MeansLayout& layout_;
  bool is_whole_;
};

/// Turns the energy of each mode into a density. The running means leave mode 0 without the part that the lines' own
/// means vary by, so it is found as what the others leave of the variance.
void finish_spectrum(Quantity& spectrum, const std::vector<double>& wavenumbers, const Quantity& variance) {
  const Index modes = std::ssize(wavenumbers);
  for (Index point = 0; point * modes < std::ssize(spectrum.values); ++point) {
    const std::span line(spectrum.values.data() + point * modes, modes);
    const double whole = variance.values[spectrum.first_point() - variance.first_point() + point];
    line[0] = std::max(0.0, whole - std::accumulate(line.begin() + 1, line.end(), 0.0));
    for (double& energy : line) energy /= wavenumbers[1];
  }
}

}  // namespace

void write_statistics(const World& world, const Path& path, const Case& setup, const State& statistics) {
  const std::vector<MeansLayout> layouts = means_layouts(setup, world.rank(), world.size());
  const auto quantity = [&](std::size_t array, int number) {
    return Quantity(world, setup.grid, layouts[array], statistics.fields[array].values, number);
  };
  Hdf5Writer file(world, path);
  file.attribute("step", statistics.clock.step);
  file.attribute("time", statistics.clock.time);
  file.attribute("viscosity", setup.fluid.viscosity);
  for (const auto& [name, value] : statistics.scalars) file.attribute(name.substr(Window::prefix.size()), value);
  for (const auto& [name, value] : Window(0, statistics.scalars).friction(setup)) file.attribute(name, value);

  const std::vector<std::string> names = setup.variables();
  const auto count = static_cast<int>(names.size());
  // Where z is periodic, how each plane's mean departs from that of all. It adds to the covariances.
  std::vector<std::vector<double>> departures(count);
  for (int a = 0; a < count; ++a) {
    Quantity mean = quantity(0, a);
    if (setup.grid.axes[Z].periodic) departures[a] = mean.values;
    mean.average().write(file, "mean_" + names[a]);
    for (std::size_t n = 0; n < departures[a].size(); ++n) departures[a][n] -= mean.values[n % mean.values.size()];
  }
  for (int pair = 0, a = 0; a < count; ++a) {
    for (int b = a; b < count; ++b) {
      Quantity covariance = quantity(0, count + pair++);
      for (std::size_t n = 0; n < departures[a].size(); ++n) {
        covariance.values[n] += departures[a][n] * departures[b][n];
      }
      covariance.average().write(file, "cov_" + names[a] + names[b]);
      for (std::size_t array = 1; array < layouts.size() && a == b; ++array) {
        const Scale& wavenumbers = layouts[array].scales.back();
        Quantity spectrum = quantity(array, a);
        finish_spectrum(spectrum.average(), wavenumbers.values, covariance);
        spectrum.write(file, fmt::format("spectrum_{}_{}", wavenumbers.name.substr(1), names[a]));
      }
    }
  }
  file.finish();
}

}  // namespace halocline
