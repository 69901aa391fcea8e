#pragma once

#include "kernels/buffer.hpp"
#include "kernels/grid_view.hpp"
#include "solver/grid/grid.hpp"

namespace halocline {

/// Owns the tables of lengths behind the GridView of one slab.
template <class Backend, class Real>
class SlabGrid {
 public:
  SlabGrid(Backend& backend, const Grid& grid, const Slab& slab) {
    for (const int d : {X, Y}) {
      const End end = grid.axes[d].periodic ? End::wrap : End::wall;
      view_.axis[d] = tabulate(backend, grid.axes[d], {0, grid.axes[d].cells()}, end, end);
    }
    view_.axis[Z] = tabulate(backend, grid.axes[Z], slab.planes, slab.low_end(), slab.high_end());
  }

  const GridView<Real>& view() const { return view_; }

 private:
  AxisView<Real> tabulate(Backend& backend, const Axis& axis, Range cells, End low, End high) {
    // Zero inverse lengths keep a flat axis out of the stability limit.
    const double one = axis.is_flat() ? 0 : 1;
    const auto table = [&](auto length) {
      std::vector<Real> values;
      for (int i = cells.begin - 2; i <= cells.end + 1; ++i) values.push_back(static_cast<Real>(length(i)));
      return tables_.emplace_back(backend, values).data() + 2;
    };
    return {Ends(cells.size(), low, high), table([&](int i) { return axis.width(i); }),
            table([&](int i) { return axis.gap(i); }), table([&](int i) { return one / axis.width(i); }),
            table([&](int i) { return one / axis.gap(i); })};
  }

  std::vector<Buffer<Backend, Real>> tables_;
  GridView<Real> view_{};
};

}  // namespace halocline
