#pragma once

#include "kernels/buffer.hpp"
#include "kernels/grid_view.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Owns the tables of lengths behind the GridView of one slab.
template <class Backend>
class SlabGrid {
 public:
  SlabGrid(Backend& backend, const Grid& grid, const Slab& slab) {
    for (const int d : {X, Y}) {
      const End end = grid.axes[d].periodic ? End::wrap : End::wall;
      view_.axis[d] = tabulate(backend, grid.axes[d], {0, grid.axes[d].cells()}, end, end);
    }
    view_.axis[Z] = tabulate(backend, grid.axes[Z], slab.planes, slab.low_end(), slab.high_end());
  }

  const GridView& view() const { return view_; }

 private:
  AxisView tabulate(Backend& backend, const Axis& axis, Range cells, End low, End high) {
    // Zero inverse lengths keep a flat axis out of the stability limit.
    const double one = axis.is_flat() ? 0 : 1;
    const auto spacing = [&](int i) {
      return Spacing{axis.width(i),           axis.gap(i),          one / axis.width(i), one / axis.gap(i),
                     one / axis.width(i + 1), one / axis.gap(i - 1)};
    };
    const auto table = [&](double Spacing::*length) {
      std::vector<double> values;
      for (int i = cells.begin - 2; i <= cells.end + 1; ++i) values.push_back(spacing(i).*length);
      return tables_.emplace_back(backend, values).data() + 2;
    };
    return {Ends(cells.size(), low, high),
            cells.size(),
            axis.uniform,
            spacing(0),
            table(&Spacing::width),
            table(&Spacing::gap),
            table(&Spacing::inv_width),
            table(&Spacing::inv_gap)};
  }

  std::vector<Buffer<Backend, double>> tables_;
  GridView view_{};
};

}  // namespace halocline
