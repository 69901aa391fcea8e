#pragma once

#include "kernels/loops.hpp"
#include "solver/statistics/layout.hpp"

namespace halocline {

/// The partial sums of a batch's modes, in work space, and the ways to finish them.
template <class Backend, class Real>
class ModeSums {
 public:
  ModeSums(Backend& backend, const ModeBatch& batch, Real* work)
      : backend_(backend),
        batch_(batch),
        by_mode_(reinterpret_cast<double*>(work)),
        by_line_(by_mode_ + batch.by_mode_size()),
        by_band_(by_line_ + batch.by_line_size()),
        by_tile_(by_band_ + batch.by_band_size()) {}

  /// `scale` normalises each variable's modes.
  template <int N>
  void multiply(const std::array<const Real*, max_variables>& modes, const std::array<double, max_variables>& scale) {
    for_each(backend_, planes_ * tiles_.bands() * tiles_.groups(),
             MultiplyModes<Real, N>{tiles_, modes, scale, by_mode_, by_line_, by_tile_});
  }

  /// Gives the sample its share in the spectra along the rows, whose planes are `stride` apart.
  void blend_along_rows(double* spectra, Index stride, double share) const {
    const int terms = summed_bands();
    const Index size = Index{batch_.variables} * (tiles_.bands() / terms) * tiles_.modes();
    // Modes add up, and real rows are averaged.
    const double factor = batch_.averages_rows && !tiles_.across_rows ? 1.0 / tiles_.rows : 1;
    for_each(backend_, planes_ * size,
             BlendSums{by_mode_, spectra, terms, tiles_.modes(), size, stride, factor, share});
  }

  void blend_across_rows(double* spectra, Index stride, double share) const {
    const Index size = Index{batch_.variables} * tiles_.lines();
    for_each(backend_, planes_ * size, BlendSums{by_line_, spectra, tiles_.groups(), 1, size, stride, 1, share});
  }

  /// [plane][pair][band].
  const double* products() const {
    const Index size = Index{pair_count(batch_.variables)} * tiles_.bands();
    for_each(backend_, planes_ * size, BlendSums{by_tile_, by_band_, tiles_.groups(), 1, size, size, 1, 1});
    return by_band_;
  }

  /// Those that make up one point.
  int summed_bands() const { return batch_.averages_rows ? tiles_.bands() : 1; }

 private:
  Backend& backend_;
  ModeBatch batch_;
  ModeTiles tiles_ = batch_.tiles();
  Index planes_ = batch_.shape.planes;
  double* by_mode_;
  double* by_line_;
  double* by_band_;
  double* by_tile_;
};

}  // namespace halocline
