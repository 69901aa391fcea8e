// What is read of a solid's temperature. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/field_ops.hpp"
#include "kernels/heat/conductor.hpp"

namespace halocline {

/// Integrals over the part of a face that conducts. An item is a point of the face.
template <class Real>
struct MeasureWall {
  enum Entry { inflow, area, temperature };
  using Totals = Tally<3, 0>;

  Conductor body;
  Face face;
  const Real* field;

  HALOCLINE_HD Totals operator()(Index point) const {
    const Cell cell = body.grid.cell_beside(face, point);
    const Index at = body.grid.offset(cell);
    const double resistivity = body.resistivity(at);
    if (resistivity == insulating) return {};
    const double size = face_area(body.grid.spacings(cell), face.axis);
    return {{body.wall_heat(face, cell, resistivity, field[at]).inflow, size,
             size * body.surface(face, cell, resistivity, field[at])}};
  }
};

/// For probes. A cell behind a wall continues the line through the temperature on it.
template <class Real>
struct SolidReader {
  Conductor body;
  const Real* field;
  bool is_steady;  // so that insulators have no temperature

  HALOCLINE_HD Reading operator()(Cell cell) const {
    const Cell inner = body.grid.source(cell);
    const Index at = body.grid.offset(inner);
    const double resistivity = body.resistivity(at);
    double value = field[at];
    if (resistivity == insulating) return {value, is_steady ? 0.0 : 1.0};
    unrolled<3>([&](auto d) {
      if (cell[d] != inner[d]) value = 2 * body.surface({d, cell[d] < 0 ? 0 : 1}, inner, resistivity, value) - value;
    });
    return {value, 1};
  }
};

}  // namespace halocline
