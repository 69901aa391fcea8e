#include "solver/statistics/layout.hpp"

#include <fmt/format.h>

#include <numbers>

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
  for (const int d : setup.statistics.value().spectra) all.emplace_back(setup, d, rank, ranks);
  return all;
}

SamplePlan::SamplePlan(const Case& setup, int rank, int ranks) {
  const Grid& grid = setup.grid;
  const int slab_planes = grid.slab(rank, ranks).planes.size();
  const int per_double = setup.is_single ? 2 : 1;
  const auto variables = static_cast<int>(setup.variables().size());
  const bool takes_lines = setup.statistics.value().spectra.contains(Z);

  if (const SpectralLayout layout(grid, slab_planes, has_waves); layout.is_complex()) {
    is_transposed = layout.transposed;
    const SpectralLayout solver(grid, slab_planes);
    if (solver.is_complex() && !solver.has_two_passes() && !takes_lines) pressure_modes_size = layout.spectrum_size();
    const int transformed_variables = variables - (pressure_modes_size > 0 ? 1 : 0);
    // As few batches as fit the idle fields. Four planes of any size keep the next batch aligned.
    const Index idle = Index{slab_planes} * grid.plane_size() * setup.stored_components();
    for (int batches = 1; batches == 1 || (planes_work > idle && batches <= 8); ++batches) {
      ModeBatch& batch = planes.emplace(ModeBatch{layout.shape, variables, layout.shape.across_rows});
      batch.shape.planes = std::min(slab_planes, round_up(ceil_div(slab_planes, batches), 4));
      planes_work = pressure_modes_size + transformed_variables * batch.modes_size() + per_double * batch.sums_size() +
                    (is_transposed ? batch.real_size() : 0);
    }
  }

  if (takes_lines) {
    const int across = axis_across_lines(grid);
    const int rows = across == Y ? grid.axes[X].cells() : 1;
    const int share = share_of(grid.axes[across].cells(), rank, ranks).size();
    lines = {{grid.axes[Z].cells(), rows, share, false}, 1, grid.axes[X].periodic};
    lines_size = std::max(lines->real_size(), ModeBatch::aligned(Index{slab_planes} * grid.plane_size()));
    lines_work = lines_size + lines->modes_size() + per_double * lines->sums_size();
  }
}

}  // namespace halocline
