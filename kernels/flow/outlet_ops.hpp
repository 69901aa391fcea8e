// Carries the values on an outlet out of the box. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/flow/control_ops.hpp"
#include "kernels/flow/face_ops.hpp"

namespace halocline {

using FaceValues = std::array<double, face_count>;
using OutletSums = Tallies<Tally<4, 0>, face_count>;

/// The scalar state of one outlet. Directions are out of the box.
struct Outlet {
  double speed = 0;         // at which it carries its values out
  double shift = 0;         // of its velocity, in the latest balance
  double head = 0;          // the mean kinetic energy of what flows back in, by which its pressure is lower
  double head_impulse = 0;  // of the stage, less what the predictor's pressure holds of it
  double acceleration = 0;  // with implicit diffusion, is to the shift what the bulk force is to the bulk velocity's
};

struct OpenControl {
  std::array<Outlet, face_count> outlet;
  double excess = 0;  // without outlets: the net flux over the sum of its magnitudes
  double leak = 0;    // the first net flux that was too large to be an error of sampling
  double leak_time = 0;
};

/// The values next inside a point of a face: for the velocity through it those of the next face, else of the cell.
template <class Real>
HALOCLINE_HD std::array<Real, max_components> values_inside(const FlowView<Real>& flow, Face face, Cell cell) {
  std::array<Real, max_components> values = flow.at(cell);
  if (face.end == 1) values[face.axis] = flow.at(stepped(cell, face.axis, -1))[face.axis];
  return values;
}

/// The integrals over an outlet of the velocity through it, the speed beside it, the kinetic energy of backflow, and
/// the pressure beside it.
template <class Real>
struct MeasureOutlet {
  using Totals = Tally<4, 0>;

  FlowView<Real> flow;
  Face face;
  const Real* pressure;  // null where the predictor has none

  HALOCLINE_HD Totals operator()(Index point) const {
    const Cell cell = flow.grid.cell_beside(face, point);
    const double area = face_area(flow.grid.spacings(cell), face.axis);
    const double outward = face.outward() * flow.walls[face.index()][face.axis].offset(point);
    const auto u = values_inside(flow, face, cell);
    return {{area * outward, area * std::sqrt(u[X] * u[X] + u[Y] * u[Y] + u[Z] * u[Z]),
             outward < 0 ? area * outward * outward / 2 : 0,
             pressure == nullptr ? 0 : area * pressure[flow.grid.offset(cell)]}};
  }
};

struct BeginOutletStage {
  OpenControl* open;
  const FlowControl* control;
  GatheredTally<OutletSums> measured;
  FaceValues area;
  FaceValues least_speed;
  int stage;

  HALOCLINE_HD void operator()(Index /*item*/) const {
    const OutletSums sums = measured.take();
    const StageWeights weights = weights_of(stage);
    for (int f = 0; f < face_count; ++f) {
      const auto [flux, speed, energy, pressure] = sums.part[f].value;
      Outlet& outlet = open->outlet[f];
      // The speed beside it opens an outlet that has no net flux, such as the top of a plume.
      outlet.speed = std::fmax(std::fmax(flux, speed / 2) / area[f], least_speed[f]);
      outlet.head_impulse = control->clock.dt * ((weights.gamma * energy + weights.span() * pressure) / area[f] +
                                                 weights.zeta * outlet.head);
      outlet.head = energy / area[f];
    }
  }
};

/// Gives an outlet the values next inside it.
template <class Real>
struct StartOutlet {
  FlowView<Real> flow;
  Face face;
  Components<double> out;  // null for a component that is not carried

  HALOCLINE_HD void operator()(Index point) const {
    const auto inside = values_inside(flow, face, flow.grid.cell_beside(face, point));
    for (int c = 0; c < max_components; ++c) {
      if (out[c] != nullptr) out[c][point] = inside[c];
    }
  }
};

/// A Runge-Kutta stage of dq/dt + speed dq/dn = 0 on an outlet.
template <class Real>
struct AdvanceOutlet {
  /// Of rate * dt: within the stability limit.
  static constexpr double max_relaxation = 2.4;

  FlowView<Real> flow;
  Face face;
  const OpenControl* open;
  int stage;
  double viscosity;
  Components<double> out;  // null for a component that is not carried
  Components<double> tendency;

  HALOCLINE_HD void operator()(Index point) const {
    const Cell cell = flow.grid.cell_beside(face, point);
    const auto inside = values_inside(flow, face, cell);
    const StageWeights weights = weights_of(stage);
    const double dt = flow.control->clock.dt;
    const double width = flow.grid.axis[face.axis].width[cell[face.axis]];
    const double cells_per_time = open->outlet[face.index()].speed / width;
    // Backflow brings in no energy if, where it is, viscosity du/dn = -backflow u / 2.
    const double backflow = -face.outward() * flow.walls[face.index()][face.axis].offset(point);
    const double kept = backflow > 0 ? viscosity / (viscosity + backflow * width / 4) : 1;
    for (int c = 0; c < max_components; ++c) {
      if (out[c] == nullptr) continue;
      const double value = flow.walls[face.index()][c].values[point];
      // The value inside lies a cell away, or half of one.
      const double rate = std::fmin(cells_per_time * (c == face.axis ? 1 : 2), max_relaxation / dt);
      const double now = rate * ((c == Temperature ? 1 : kept) * inside[c] - value);
      double slope = weights.gamma * now + (stage == 0 ? 0 : weights.zeta * tendency[c][point]);
      if (c == face.axis) slope += weights.span() * face.outward() * open->outlet[face.index()].acceleration;
      out[c][point] = value + dt * slope;
      tendency[c][point] = now;
    }
  }
};

}  // namespace halocline
