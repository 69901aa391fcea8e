// Which phase each cell of a solid is, and what the phases' formulas give there.
#pragma once

#include "comm/world.hpp"
#include "kernels/heat/conductor.hpp"
#include "solver/case/case.hpp"
#include "solver/grid/points.hpp"
#include "solver/io/checksum.hpp"

namespace halocline {

/// Works on a few planes at a time, with no word to the other ranks. Every call throws BadInput.
class PhaseMap {
 public:
  explicit PhaseMap(const Case& setup);

  /// Of a size to work on.
  std::vector<Range> pieces(Range planes) const;

  /// The other calls are about the planes that this one was last given.
  const std::vector<PhaseId>& classify(Range planes);

  /// A formula in time is taken at 0. The values last until the next call.
  std::vector<double>& sample(Formula Phase::* property);
  /// Adds to each phase's entry the sum over its cells of volume * weight. With no weights, they are ones.
  void integrate(const std::vector<double>& weights, std::span<double> by_phase) const;
  /// The image's terms.
  Checksum checksum() const;

 private:
  /// Calls work(the row's first cell) for every row.
  template <class Work>
  void for_each_row(Work work) const;
  /// Calls work(cell, the formula's value) for every cell.
  template <class Work>
  void for_each_value(const Formula& formula, Work work);
  void look_up_labels();
  void apply_regions();

  const Grid& grid_;
  const std::vector<Phase>& phases_;
  Points centres_{grid_, Centres};
  std::unique_ptr<Image> image_;
  Range planes_;
  std::vector<Label> labels_;
  std::vector<PhaseId> ids_;
  // These are kept, since new memory takes longer than most formulas.
  std::vector<double> evaluated_;
  std::vector<double> sampled_;
};

struct ImageSurvey {
  Checksum checksum;
  double conducting_part;
};

/// Reads all of a case's image, each rank a share, and requires a phase for every voxel. Collective.
ImageSurvey survey_image(const World& world, const Case& setup);

}  // namespace halocline
