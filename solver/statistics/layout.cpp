#include "solver/statistics/layout.hpp"

#include <numbers>
#include <numeric>

#include "solver/elliptic/spectral_layout.hpp"
#include "solver/io/field_files.hpp"

namespace halocline {
namespace {

Scale counting(std::string name, int count, double unit) {
  Scale scale{std::move(name), {}};
  for (int n = 0; n < count; ++n) scale.values.push_back(n * unit);
  return scale;
}

/// Lines along z are shared out by rows, or in 2-D one by one.
int axis_across_lines(const Grid& grid) { return grid.axes[Y].is_flat() ? X : Y; }

}  // namespace

MeansLayout::MeansLayout(const Case& setup, std::optional<int> spectral_axis, int rank, int ranks)
    : axis(spectral_axis),
      name(axis ? fmt::format("statistics_spectra_{}", setup.grid.axis_name(*axis)) : "statistics_moments"),
      outer(axis == Z ? axis_across_lines(setup.grid) : Z),
      planes(share_of(setup.grid.axes[outer].cells(), rank, ranks)),
      quantities(static_cast<int>(setup.variables().size())) {
  const Grid& grid = setup.grid;
  if (!axis) quantities += pair_count(quantities);
  scales = {centres_of(grid, outer), counting(axis ? "variable" : "moment", quantities, 1)};
  for (const int d : {Y, X}) {
    if (d == outer || grid.axes[d].periodic) continue;
    points *= grid.axes[d].cells();
    scales.push_back(centres_of(grid, d));
  }
  if (!axis) return;
  modes = grid.axes[*axis].cells() / 2 + 1;
  scales.push_back(
      counting(fmt::format("k{}", grid.axis_name(*axis)), modes, 2 * std::numbers::pi / grid.axes[*axis].length()));
}

std::vector<MeansLayout> means_layouts(const Case& setup, int rank, int ranks) {
  std::vector<MeansLayout> all{{setup, std::nullopt, rank, ranks}};
  for (const int d : {X, Y, Z}) {
    if (has_spectrum(setup.grid.axes[d])) all.emplace_back(setup, d, rank, ranks);
  }
  return all;
}

SamplePlan::SamplePlan(const Case& setup, int rank, int ranks) {
  const Grid& grid = setup.grid;
  const int slab_planes = grid.slab(rank, ranks).planes.size();
  const int per_double = setup.is_single ? 2 : 1;
  const auto variables = static_cast<int>(setup.variables().size());

  if (const SpectralLayout layout(grid, slab_planes); layout.is_complex()) {
    // The modes of a quarter of the planes fit the idle fields. Four planes of any size keep the next aligned.
    planes = {layout.shape, variables, layout.shape.across_rows};
    planes->shape.planes = std::min(slab_planes, round_up(ceil_div(slab_planes, 4), 4));
    is_transposed = layout.transposed;
    if (!layout.has_two_passes() && !has_spectrum(grid.axes[Z])) pressure_modes_size = layout.spectrum_size();
    planes_work = pressure_modes_size + variables * planes->modes_size() + per_double * planes->sums_size() +
                  (is_transposed ? planes->real_size() : 0);
  }

  if (has_spectrum(grid.axes[Z])) {
    const int across = axis_across_lines(grid);
    const int rows = across == Y ? grid.axes[X].cells() : 1;
    const int share = share_of(grid.axes[across].cells(), rank, ranks).size();
    lines = {{grid.axes[Z].cells(), rows, share, false}, 1, grid.axes[X].periodic};
    lines_size = std::max(lines->real_size(), ModeBatch::aligned(Index{slab_planes} * grid.plane_size()));
    lines_work = lines_size + lines->modes_size() + per_double * lines->sums_size();
  }
}

}  // namespace halocline
