// How a flow's running means lie in memory and in a checkpoint, and the work space that a sample needs.
#pragma once

#include "kernels/fft.hpp"
#include "kernels/flow/statistics_ops.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/state.hpp"

namespace halocline {

/// A rank's part of one array of running means: [plane][quantity][point][mode].
///
/// Ranks share it along the `outer` axis, which it keeps even if that is periodic, so a sample sums nothing over ranks.
struct MeansLayout {
  /// Of the spectra along an axis, or else of the moments: the variables' means, then their pairs' covariances.
  MeansLayout(const Case& setup, std::optional<int> spectral_axis, int rank, int ranks);

  std::optional<int> axis;
  std::string name;
  int outer;
  Range planes;
  int quantities;
  Index points = 1;  // on the other axes that are not periodic
  int modes = 1;
  std::vector<Scale> scales;

  Index quantity_size() const { return points * modes; }
  Index plane_size() const { return quantities * quantity_size(); }
  Index size() const { return planes.size() * plane_size(); }
};

/// The moments, then the spectra along each axis that the case asks for.
std::vector<MeansLayout> means_layouts(const Case& setup, int rank, int ranks);

/// Some planes whose rows are transformed, and the partial sums of their modes.
struct ModeBatch {
  FftShape shape;
  int variables;
  bool averages_rows;

  /// Sixteen rows make the partial sums a small part of the modes.
  ModeTiles tiles() const {
    return {shape.length, shape.rows, shape.across_rows, shape.across_rows ? 8 : averages_rows ? 16 : 1};
  }
  /// Of one variable, in real numbers. Like the others, it keeps what follows aligned.
  Index modes_size() const { return aligned(shape.planes * shape.spectral_plane()); }
  Index real_size() const { return aligned(shape.planes * shape.real_plane()); }
  // In doubles.
  Index by_mode_size() const { return aligned(Index{shape.planes} * variables * tiles().bands() * shape.modes()); }
  Index by_line_size() const {
    return shape.across_rows ? aligned(Index{shape.planes} * variables * tiles().lines() * tiles().groups()) : 0;
  }
  Index by_band_size() const { return aligned(Index{shape.planes} * pair_count(variables) * tiles().bands()); }
  Index sums_size() const { return by_mode_size() + by_line_size() + by_band_size() * (1 + tiles().groups()); }

  static Index aligned(Index count) { return round_up(count, 64); }
};

/// What one rank transforms for a sample. Sizes are in values of the case's precision.
struct SamplePlan {
  SamplePlan(const Case& setup, int rank, int ranks);

  /// The most of its planes that go at once, where x or y is periodic.
  std::optional<ModeBatch> planes;
  bool is_transposed = false;  // since y alone is
  /// Where the Poisson solver's own modes serve for the pressure, their size. They lie at the start of the work space.
  Index pressure_modes_size = 0;
  Index planes_work = 0;

  /// Its share of the whole lines along z, where that has a spectrum.
  std::optional<ModeBatch> lines;
  Index lines_size = 0;  // or that of its slab, if more
  Index lines_work = 0;

  Index work_size() const { return std::max(planes_work, lines_work); }
};

}  // namespace halocline
