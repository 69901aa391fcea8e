// Operations on one face of the box, point by point. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/field_ops.hpp"
#include "kernels/flow/flow_view.hpp"

namespace halocline {

/// The volume that leaves through a face, and the sum of its magnitudes.
template <class Real>
struct MeasureFlux {
  using Totals = Tally<2, 0>;

  GridView<Real> grid;
  Face face;
  const double* velocity;

  HALOCLINE_HD Totals operator()(Index point) const {
    const double flux = velocity[point] * face_area(grid.spacings(grid.cell_beside(face, point)), face.axis);
    return {{face.outward() * flux, std::abs(flux)}};
  }
};

/// Adds weight * dt * offset to a layer of cells beside a face: the part of an operator that the boundary values make.
template <class Real>
struct AddBoundaryValues {
  GridView<Real> grid;
  Face face;
  int depth;  // of the layer, counted from 0
  Ghost<Real> ghost;
  double weight;
  const double* dt;  // null stands for 1
  Real* field;

  HALOCLINE_HD void operator()(Index point) const {
    Real& value = field[grid.offset(stepped(grid.cell_beside(face, point), face.axis, -face.outward() * depth))];
    value = static_cast<Real>(value + weight * (dt == nullptr ? 1 : *dt) * ghost.offset(point));
  }
};

/// The integrals over a face of each component's gradient into the box, and of the velocity into it.
template <class Real>
struct MeasureFace {
  static constexpr int inflow = max_components;
  using Totals = Tally<max_components + 1, 0>;

  FlowView<Real> flow;
  Face face;

  HALOCLINE_HD Totals operator()(Index point) const {
    const Cell cell = flow.grid.cell_beside(face, point);
    const Spacings<Real> h = flow.grid.spacings(cell);
    const double area = face_area(h, face.axis);
    Totals totals;
    // Two samples of each component: a velocity lies on the cell's two faces.
    for (int sample = 0; sample < 2 * max_components; ++sample) {
      const int c = sample / 2;
      if (c == face.axis) continue;
      Cell at = cell;
      if (c != Temperature) {
        // One on an edge of the box has no gradient of its own, and the other stands in.
        const int back = sample % 2;
        at[c] -= flow.grid.axis[c].is_wall_face(cell[c] - back) ? 1 - back : back;
      }
      const double rise = double{flow.at(at)[c]} - flow.at(stepped(at, face.axis, face.outward()))[c];
      totals.value[c] += area / 2 * rise * h[face.axis].inv_width;
    }
    totals.value[inflow] = -face.outward() * area * flow.walls[face.index()][face.axis].offset(point);
    return totals;
  }
};

/// One component, for probes.
template <class Real>
struct FlowReader {
  FlowView<Real> flow;
  int component;

  HALOCLINE_HD Reading operator()(Cell cell) const { return {flow.at(cell)[component], 1}; }
};

}  // namespace halocline
