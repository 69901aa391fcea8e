// What is read of a solid's temperature. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/field_ops.hpp"
#include "kernels/heat/conductor.hpp"

namespace halocline {

/// An integral over the part of each face that conducts. An item is a point of any face.
template <class Real>
struct MeasureWalls {
  enum Integrand { flux, one, temperature };
  using Totals = Tally<face_count, 0>;

  Conductor body;
  std::array<Index, face_count + 1> starts;  // of each face's items, and their end
  Integrand integrand;
  const Real* field;

  HALOCLINE_HD Totals operator()(Index item) const {
    Totals totals;
    unrolled<face_count>([&](auto n) {
      if (starts[n] <= item && item < starts[n + 1]) totals.value[n] = at(Face::of(n), item - starts[n]);
    });
    return totals;
  }

 private:
  HALOCLINE_HD double at(Face face, Index point) const {
    const Cell cell = body.grid.cell_beside(face, point);
    const Index offset = body.grid.offset(cell);
    const double resistivity = body.resistivity(offset);
    if (resistivity == insulating) return 0;
    if (integrand == flux) return body.wall_heat(face, cell, resistivity, field[offset]).inflow;
    return face_area(body.grid.spacings(cell), face.axis) *
           (integrand == one ? 1 : body.surface(face, cell, resistivity, field[offset]));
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
