#pragma once

#include "kernels/heat/conductor.hpp"
#include "kernels/heat/uniform_steps.hpp"

namespace halocline {

/// What may change from one step of a pass to the next, beside the walls.
template <class Real>
struct StepValues {
  Real dt_per_capacity;
  std::array<Real, Conductor::max_phases> sources;  // by phase
};

/// Notes those of the step that the clock has just passed. An item is a phase.
template <class Real>
struct KeepStep {
  const double* dt;
  const PhaseValues* phases;
  StepValues<Real>* kept;

  HALOCLINE_HD void operator()(Index id) const {
    if (id == 0) kept->dt_per_capacity = static_cast<Real>(*dt * phases[0].inv_capacity);
    kept->sources[id] = static_cast<Real>(phases[id].source);
  }
};

/// A step on any grid, with walls and a source that vary. Its tables and fields reach as far past the slab as a pass.
template <class Value>
struct TabulatedStep : PassGrid {
  using Real = Value;

  struct Wall {
    Real mirror;
    double scale;
    WallValues values;
    int step_stride;  // from one step's values to the next

    HALOCLINE_HD GhostCell<Real> at(int s, int point) const {
      return {mirror, static_cast<Real>(scale * read_only(values.values + (s * step_stride + point * values.stride)))};
    }
  };

  std::array<std::array<const Real*, 2>, 3> weights;  // [axis][the neighbour below, or above][cell]
  std::array<Wall, face_count> walls;
  const StepValues<Real>* values;
  // The source is this field, or else that of the cell's phase, or else that of the first.
  const double* source_field;
  const PhaseId* phase;

  struct Unfinished {
    Real own;
    Real sum;
    Real weight_above;
    Real dt_per_capacity;
  };

  HALOCLINE_HD void prefetch(Index at) const {
    if (source_field != nullptr) halocline::prefetch(source_field + at);
    if (phase != nullptr) halocline::prefetch(phase + at);
  }

  /// Calls visit(source_at) for the places in plane k, so that its loop has no branch.
  template <class Visit>
  HALOCLINE_HD void with_sources(int s, int k, Visit visit) const {
    const Real* const sources = values[s].sources.data();
    const Index start = Index{k} * (axis[X].cells * axis[Y].cells);
    if (source_field != nullptr) {
      visit([plane = opaque(source_field + start)](unsigned place) {
        return static_cast<Real>(read_only(plane + place));
      });
    } else if (phase != nullptr) {
      visit([sources, plane = opaque(phase + start)](unsigned place) {
        return read_only(sources + read_only(plane + place));
      });
    } else {
      visit([source = read_only(sources)](unsigned /*place*/) { return source; });
    }
  }

  HALOCLINE_HD Real begin(Real below) const { return below; }

  /// Every difference is taken upward, so that two cells share the one across their face.
  HALOCLINE_HD Unfinished go_on(int s, Cell cell, Real below, const Cross<Real>& t, Real source) const {
    const auto weight = [&](int d, int end) { return read_only(weights[d][end] + cell[d]); };
    Real sum = -weight(Z, 0) * (t.own - below);
    sum = std::fma(weight(Y, 1), t.north - t.own, std::fma(-weight(Y, 0), t.own - t.south, sum));
    sum = std::fma(weight(X, 1), t.east - t.own, std::fma(-weight(X, 0), t.own - t.west, sum));
    return {t.own, sum + source, weight(Z, 1), read_only(&values[s].dt_per_capacity)};
  }

  HALOCLINE_HD Real finish(Unfinished cell, Real above) const {
    return std::fma(cell.dt_per_capacity, std::fma(cell.weight_above, above - cell.own, cell.sum), cell.own);
  }
};

}  // namespace halocline
