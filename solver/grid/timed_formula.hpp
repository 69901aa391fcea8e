#pragma once

#include "kernels/formula_ops.hpp"
#include "kernels/sweep.hpp"
#include "solver/grid/points.hpp"

namespace halocline {

/// Owns the instructions behind a Program.
template <class Backend>
class ProgramBuffer {
 public:
  ProgramBuffer(Backend& backend, const Formula& formula) : instructions_(backend, formula.instructions()) {}
  Program view() const { return {instructions_.data(), static_cast<int>(instructions_.size())}; }

 private:
  Buffer<Backend, Instruction> instructions_;
};

/// A formula that the back end samples itself, on some planes of its points, so that the host need not know the time.
template <class Backend>
class TimedFormula {
 public:
  TimedFormula(Backend& backend, const Formula& formula, const Points& points, Range planes)
      : backend_(backend),
        program_(backend, formula),
        counts_{points.count(X), points.count(Y), planes.size()},
        first_plane_(planes.begin) {
    for (const int d : {X, Y, Z}) {
      std::vector<double> along = points.coordinates[d];
      // The formula need not be finite on the wall.
      if (d == points.walled_axis) along.back() = along.front();
      coordinates_[d] = {backend, along};
    }
  }

  /// `time` is in the back end's memory. With an `interval`, it gives the rate of change.
  template <class Real>
  void sample(const double* time, Real* out, double interval = 0) const {
    const std::array<const double*, 3> along{coordinates_[X].data(), coordinates_[Y].data(),
                                             coordinates_[Z].data() + first_plane_};
    const SampleFormula<Real, formula_lanes<Backend>> op{program_.view(), along, counts_, time, interval, out};
    for_each(backend_, ceil_div(op.points(), formula_lanes<Backend>), op);
  }

 private:
  Backend& backend_;
  ProgramBuffer<Backend> program_;
  std::array<Buffer<Backend, double>, 3> coordinates_;
  Cell counts_;
  int first_plane_;
};

}  // namespace halocline
