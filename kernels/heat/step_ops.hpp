// The operations of a solid's steps in time. See kernels/heat/conduct.hpp and kernels/loops.hpp for the protocols.
#pragma once

#include <numbers>

#include "kernels/clock.hpp"
#include "kernels/heat/conduct.hpp"

namespace halocline {

/// Of Alexander's diagonally implicit Runge-Kutta scheme, 1977: two stages, second order and L-stable.
inline constexpr double implicit_weight = 1 - std::numbers::sqrt2 / 2;

struct HeatControl {
  Clock clock;
  // Times in the latest step.
  double start = 0;
  double first_stage = 0;
  double middle = 0;
  double inertia = 0;  // of its implicit stages
};

/// A solid's stable step never changes, so its clock can pass a step before the cells do.
struct Tick {
  HeatControl* control;
  StepRule rule;
  double rate;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    Clock& clock = control->clock;
    clock.begin_step(rule);
    control->start = clock.time;
    control->first_stage = clock.time + implicit_weight * clock.dt;
    control->middle = clock.time + clock.dt / 2;
    control->inertia = 1 / (implicit_weight * clock.dt);
    clock.end_step(rule, rate);
  }
};

/// The reciprocal of the largest stable explicit step, by Gershgorin's bound. An item is a cell.
struct MeasureStiffness {
  using Totals = Tally<0, 1>;

  Conductor body;

  HALOCLINE_HD Totals operator()(Index at) const {
    const Cell cell = body.grid.cell_at(at);
    double conductance = body.wall_heat(cell, body.resistivity(at), 0.0).sink / 2;
    body.for_each_neighbour(cell, [&](Index /*to*/, double edge) { conductance += edge; });
    return {{conductance / (body.capacity(at, body.phases[body.phase[at]]) * volume(body.grid.spacings(cell)))}};
  }
};

template <class Value>
struct EulerStep {
  using Stored = Value;
  using Real = Value;
  using Totals = Tally<1, 0>;  // the volume integral of the result
  static constexpr bool is_driven = true;

  const double* dt;
  Real* out;

  HALOCLINE_HD Real load(Index /*at*/) const { return static_cast<Real>(read_only(dt)); }
  HALOCLINE_HD void prefetch(Index /*at*/) const {}

  HALOCLINE_HD Totals operator()(const CellHeat<Real>& cell, Real step) const {
    const Real next = cell.value + step * cell.inv_capacity * (cell.inflow + cell.walls.inflow + cell.source);
    out[cell.at] = next;
    return {{next * cell.volume}};
  }
};

/// Moves the temperature that a stage starts from `reach` times the way to the present one.
struct StartStage {
  const double* temperature;
  double* start;
  double reach;

  HALOCLINE_HD void operator()(Index at) const {
    start[at] = reach == 1 ? temperature[at] : start[at] + reach * (temperature[at] - start[at]);
  }
};

}  // namespace halocline
