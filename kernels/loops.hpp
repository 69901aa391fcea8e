// The loops that feed an operation. An operation is written once; each back end supplies the loops.
//
// What the cells return is merged in an order that depends on the grid alone, and added to `*totals`, which is in the
// back end's memory. A null `totals` drops it.
#pragma once

#include <span>

#include "kernels/grid_view.hpp"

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

/// Replaces each value with the sum of those before it.
void running_sum(Cpu& cpu, std::span<Index> values);
void running_sum(Gpu& gpu, std::span<Index> values);

}  // namespace halocline
