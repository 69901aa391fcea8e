// The stencil of conduction. It is one sweep on each back end, which every operation on the cells of a solid shares.
#pragma once

#include "kernels/heat/medium.hpp"
#include "kernels/loops.hpp"

namespace halocline {

/// One cell. Its sink is that of its walls and of the inertia. The rest is set where Op::is_driven.
template <class Real>
struct CellHeat : Junction<Real> {
  WallHeat<Real> walls;
  Real volume;
  // Of the whole cell.
  Real source;
  Real hold;  // the inertia's part of the sink
  Real inv_capacity;
};

/// Calls op(cell, op.load(offset)) in every cell of `planes`, with a CellHeat<Op::Real> for the values of `field`. A
/// GPU issues the load early, and op.prefetch(offset) earlier still. The sweep reads the field and the load one plane
/// to either side of the range.
template <class Op>
void conduct(Cpu& cpu, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals);
template <class Op>
void conduct(Gpu& gpu, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals);

/// By face of a cell.
template <class Real>
using Sides = std::array<Real, face_count>;

/// `rises` are the neighbours' values less the cell's.
template <class Real>
HALOCLINE_HD CellHeat<Real> cell_heat(Index at, Real value, const Sides<Real>& rises, const Sides<Real>& conductances,
                                      const WallHeat<Real>& walls, const Bulk<Real>& bulk) {
  CellHeat<Real> cell{{at, value, conductances[0] * rises[0], conductances[0], walls.sink + bulk.hold},
                      walls,
                      bulk.volume,
                      bulk.source,
                      bulk.hold,
                      bulk.inv_capacity};
  unrolled<face_count - 1>([&](auto n) {
    cell.inflow += conductances[n + 1] * rises[n + 1];
    cell.edges += conductances[n + 1];
  });
  return cell;
}

}  // namespace halocline
