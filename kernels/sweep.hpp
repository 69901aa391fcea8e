// The three loops that feed an operation. An operation is written once; each back end supplies the loops.
//
// What the cells return is merged in an order that depends on the grid alone, and added to `*totals`, which is in the
// back end's memory. A null `totals` drops it.
#pragma once

#include "kernels/flow/velocity.hpp"

namespace halocline {

/// Calls op(item) for every item below `count`.
template <class Op>
void for_each(Cpu& cpu, Index count, const Op& op);
template <class Op>
void for_each(Gpu& gpu, Index count, const Op& op);

/// Calls op(grid, spacings, cell, below) in every cell, where below[d] is the source of index cell[d] - 1.
template <class Op>
void for_each_cell(Cpu& cpu, const GridView& grid, const Op& op, typename Op::Totals* totals);
template <class Op>
void for_each_cell(Gpu& gpu, const GridView& grid, const Op& op, typename Op::Totals* totals);

/// Marches a tile of the corrected velocity through `planes`, calling op(neighbourhood, spacings, offset, loaded) in
/// every cell. `loaded` is op.load(offset), which a GPU issues early, after op.anticipate(offset) a plane before. It
/// reads the velocity one plane to either side of the range, and the potential one further above.
template <class Op>
void sweep(Cpu& cpu, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals);
template <class Op>
void sweep(Gpu& gpu, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals);

}  // namespace halocline
