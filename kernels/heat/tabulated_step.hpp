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

  std::array<std::array<const Real*, 2>, 3> weights;  // [axis][the neighbour below, or above][cell]
  std::array<Real, face_count> mirror;
  std::array<double, face_count> scale;
  std::array<std::array<WallValues, face_count>, max_steps_per_pass> walls;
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

  /// The cell behind a wall.
  HALOCLINE_HD Real behind(int s, Face face, Cell cell, Real inner) const {
    const WallValues& wall = walls[s][face.index()];
    const int along = face.axis == X ? Y : X;
    const int point = cell[face.axis == Z ? Y : Z] * axis[along].cells + cell[along];
    const double offset = wall.values != nullptr ? scale[face.index()] * wall[point] : 0;
    return std::fma(mirror[face.index()], inner, static_cast<Real>(offset));
  }

  HALOCLINE_HD void prefetch(Index at) const {
    if (source_field != nullptr) halocline::prefetch(source_field + at);
    if (phase != nullptr) halocline::prefetch(phase + at);
  }

  /// Calls visit(source_at), so that its loop over the cells has no branch.
  template <class Visit>
  HALOCLINE_HD void with_sources(int s, Visit visit) const {
    const Real* const sources = values[s].sources.data();
    const auto at = [this](auto* field, Cell cell) {
      return read_only(field + (Index{cell[Z]} * axis[Y].cells + cell[Y]) * axis[X].cells + cell[X]);
    };
    if (source_field != nullptr) return visit([&](Cell cell) { return static_cast<Real>(at(source_field, cell)); });
    if (phase != nullptr) return visit([&](Cell cell) { return read_only(sources + at(phase, cell)); });
    visit([source = read_only(sources)](Cell /*cell*/) { return source; });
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
