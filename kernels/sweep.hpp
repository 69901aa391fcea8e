// The loops that feed an operation. An operation is written once; each back end supplies the loops.
//
// What the cells return is merged in an order that depends on the grid alone, and added to `*totals`, which is in the
// back end's memory. A null `totals` drops it.
#pragma once

#include "kernels/flow/flow_view.hpp"

namespace halocline {

/// Calls op(item) for every item below `count`.
template <class Op>
void for_each(Cpu& cpu, Index count, const Op& op);
template <class Op>
void for_each(Gpu& gpu, Index count, const Op& op);

/// The same, where the items return a tally.
template <class Op>
void for_each(Cpu& cpu, Index count, const Op& op, typename Op::Totals* totals);
template <class Op>
void for_each(Gpu& gpu, Index count, const Op& op, typename Op::Totals* totals);

/// Calls op(grid, spacings, site) in every cell.
template <class Real, class Op>
void for_each_cell(Cpu& cpu, const GridView<Real>& grid, const Op& op, typename Op::Totals* totals);
template <class Real, class Op>
void for_each_cell(Gpu& gpu, const GridView<Real>& grid, const Op& op, typename Op::Totals* totals);

/// Marches a tile of the flow's first Op::fields fields through `planes`, calling
/// op(neighbourhood, spacings, uniforms, offset, loaded) in every cell. `loaded` is op.load(offset), which reads
/// op.loaded_field(n) for every n below Op::loaded_fields; a GPU issues it early. The sweep reads the flow one plane to
/// either side of the range, and the potential one further above.
template <class Real, class Op>
void sweep(Cpu& cpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals);
template <class Real, class Op>
void sweep(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals);

}  // namespace halocline
