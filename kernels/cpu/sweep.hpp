// The CPU's stencil sweep: a strip of rows marches through z, with three planes of it held in the cache.
#pragma once

#include "kernels/cpu/loops.hpp"

namespace halocline {

/// The corrected velocity on some rows of three consecutive planes, with one more cell on every side.
class Strip {
 public:
  /// The height that keeps a strip within about 300 kB.
  static int max_rows(const GridView& grid) { return std::clamp(4096 / grid.axis[X].cells, 4, 64); }

  Strip(const GridView& grid, Range rows)
      : rows_(grid.is_flat() ? rows : Range{rows.begin - 1, rows.end + 1}),
        pitch_(round_up(grid.axis[X].cells + 2, line)),
        row_stride_(grid.is_flat() ? 0 : pitch_),
        component_stride_(pitch_ * rows_.size()),
        storage_(Index{9} * component_stride_ + Index{2} * line),
        origin_(storage_.data() + line - reinterpret_cast<std::uintptr_t>(storage_.data()) / sizeof(double) % line) {}

  template <bool UniformPlanes>
  void fill_plane(const VelocityView& velocity, int k) {
    for (int j = rows_.begin; j < rows_.end; ++j) fill_row<UniformPlanes>(velocity, j, k);
  }

  Neighbourhood around(int i, int j, int k) const {
    return {{row(j, k - 1) + i, row(j, k) + i, row(j, k + 1) + i}, row_stride_, component_stride_};
  }

 private:
  static constexpr int line = 8;  // doubles in a cache line

  double* row(int j, int k) const {
    return origin_ + Index{(k + 3) % 3} * 3 * component_stride_ + Index{j - rows_.begin} * pitch_;
  }

  template <bool UniformPlanes>
  void fill_row(const VelocityView& velocity, int j, int k) {
    double* const out = row(j, k);
    const Index stride = component_stride_;
    const Vec3 shift = *velocity.shift;
    const Level level = velocity.level(k);
    const auto store = [&](int i, const Vec3& u) { unrolled<3>([&](auto c) { out[c * stride + i] = u[c]; }); };
    const auto corrected = [&](int i, Column column) {
      return velocity.load(column, level).corrected(velocity.grid.spacings<UniformPlanes>({i, j, k}), shift);
    };
    const auto& axis = velocity.grid.axis;
    const int last = axis[X].cells - 1;

    // Away from the ends of the row, neighbours follow each other in memory.
    const Column first = velocity.column(0, j);
    HALOCLINE_INDEPENDENT
    for (int i = 0; i < last; ++i) store(i, corrected(i, {first.here + i, first.here + i + 1, first.next_y + i}));
    if (axis[Y].is_wall_face(j) || axis[Z].is_wall_face(k)) {
      for (int i = 0; i < last; ++i) {
        store(i, velocity.with_walls({out[i], out[stride + i], out[2 * stride + i]}, {i, j, k}));
      }
    }
    for (const int i : {-1, last, last + 1}) {
      store(i, velocity.with_walls(corrected(i, velocity.column(i, j)), {i, j, k}));
    }
  }

  Range rows_;
  int pitch_;
  int row_stride_;
  int component_stride_;
  std::vector<double> storage_;
  double* origin_;  // on a cache line, with room for cell -1 before it
};

template <bool UniformPlanes, class Op>
HALOCLINE_VECTORISED void sweep_strip(const VelocityView velocity, const Op op, Range rows, Range planes,
                                      typename Op::Totals* partials) {
  const GridView& grid = velocity.grid;
  const int length = grid.axis[X].cells;
  Strip strip(grid, rows);
  RowTallies<typename Op::Totals> tallies(length);
  for (int k = planes.begin - 2; k < planes.end; ++k) {
    strip.fill_plane<UniformPlanes>(velocity, k + 1);
    if (k < planes.begin) continue;
    for (int j = rows.begin; j < rows.end; ++j) {
      const Index start = grid.offset({0, j, k});
      HALOCLINE_INDEPENDENT
      for (int i = 0; i < length; ++i) {
        const Spacings h = grid.spacings<UniformPlanes>({i, j, k});
        tallies.add(i, op(strip.around(i, j, k), h, start + i, op.load(start + i)));
      }
    }
    partials[k - planes.begin] = tallies.take();
  }
}

template <class Op>
void sweep(Cpu& /*cpu*/, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals) {
  const int height = velocity.grid.axis[Y].cells;
  const int strips = ceil_div(height, Strip::max_rows(velocity.grid));
  // An item is one plane of one strip; a thread's run of them may span several strips.
  share_among_threads(strips * planes.size(), totals, [&](Range run, auto* partials) {
    for (int item = run.begin; item < run.end;) {
      const Range rows = share_of(height, item / planes.size(), strips);
      const int first = planes.begin + item % planes.size();
      const Range part{first, std::min(planes.end, first + run.end - item)};
      if (velocity.grid.has_uniform_planes()) {
        sweep_strip<true>(velocity, op, rows, part, partials + item);
      } else {
        sweep_strip<false>(velocity, op, rows, part, partials + item);
      }
      item += part.size();
    }
  });
}

}  // namespace halocline
