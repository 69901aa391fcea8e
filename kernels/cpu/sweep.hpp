// The CPU's stencil sweep: a strip of rows marches through z, with three planes of it held in the cache.
#pragma once

#include "kernels/cpu/loops.hpp"
#include "kernels/flow/sweep.hpp"

namespace halocline {

/// The flow on some rows of three consecutive planes, with one more cell on every side.
template <class Real, int Fields>
class Strip {
 public:
  Strip(const GridView<Real>& grid, Range rows)
      : rows_(grid.is_flat() ? rows : Range{rows.begin - 1, rows.end + 1}),
        pitch_(round_up(grid.axis[X].cells + 2, line)),
        row_stride_(grid.is_flat() ? 0 : pitch_),
        field_stride_(pitch_ * rows_.size()),
        storage_(Index{3} * Fields * field_stride_ + Index{2} * line),
        origin_(storage_.data() + line - reinterpret_cast<std::uintptr_t>(storage_.data()) / sizeof(Real) % line) {}

  Range rows() const { return rows_; }

  Neighbourhood<Real> around(int i, int j, int k) const {
    return {{row(j, k - 1) + i, row(j, k) + i, row(j, k + 1) + i}, row_stride_, field_stride_};
  }

  void fill_row(const FlowView<Real>& flow, const Uniforms<Real>& uniforms, int j, int k) const {
    Real* const out = row(j, k);
    const Index stride = field_stride_;
    const auto level = flow.template level<Fields>(k);
    const auto store = [&](int i, const Values& u) { unrolled<Fields>([&](auto c) { out[c * stride + i] = u[c]; }); };
    const auto corrected = [&](int i, Column column) {
      StoredCell<Real, Fields> cell;
      cell.load(level, column);
      return cell.corrected(flow.grid.spacings({i, j, k}), uniforms.shift);
    };
    const auto& axis = flow.grid.axis;
    const int last = axis[X].cells - 1;

    // Away from the ends of the row, neighbours follow each other in memory.
    const Column first = flow.column(0, j);
    HALOCLINE_INDEPENDENT
    for (int i = 0; i < last; ++i) store(i, corrected(i, {first.here + i, first.here + i + 1, first.next_y + i}));
    if (axis[Y].is_wall_face(j) || axis[Z].is_wall_face(k)) {
      for (int i = 0; i < last; ++i) {
        Values u;
        unrolled<Fields>([&](auto c) { u[c] = out[c * stride + i]; });
        store(i, flow.with_walls(u, {i, j, k}));
      }
    }
    for (const int i : {-1, last, last + 1}) store(i, flow.with_walls(corrected(i, flow.column(i, j)), {i, j, k}));
  }

 private:
  using Values = std::array<Real, Fields>;
  static constexpr int line = 64 / sizeof(Real);  // of the cache

  Real* row(int j, int k) const {
    return origin_ + Index{(k + 3) % 3} * Fields * field_stride_ + Index{j - rows_.begin} * pitch_;
  }

  Range rows_;
  int pitch_;
  int row_stride_;
  int field_stride_;
  std::vector<Real> storage_;
  Real* origin_;  // on a cache line, with room for cell -1 before it
};

template <class Real, int Fields>
HALOCLINE_VECTORISED void fill_plane(const Strip<Real, Fields>& strip, const FlowView<Real> flow, int k) {
  const Uniforms<Real> uniforms(*flow.control);
  for (int j = strip.rows().begin; j < strip.rows().end; ++j) strip.fill_row(flow, uniforms, j, k);
}

template <class Real, class Op>
HALOCLINE_VECTORISED void sweep_strip(const FlowView<Real>& flow, const Op op, Range rows, Range planes,
                                      typename Op::Totals* partials) {
  const GridView<Real> grid = flow.grid;
  const Uniforms<Real> uniforms(*flow.control);
  const int length = grid.axis[X].cells;
  const Strip<Real, Op::fields> strip(grid, rows);
  RowTallies<typename Op::Totals> tallies(length);
  for (int k = planes.begin - 2; k < planes.end; ++k) {
    fill_plane(strip, flow, k + 1);
    if (k < planes.begin) continue;
    for (int j = rows.begin; j < rows.end; ++j) {
      const Index start = grid.offset({0, j, k});
      HALOCLINE_INDEPENDENT
      for (int i = 0; i < length; ++i) {
        tallies.add(i, op(strip.around(i, j, k), grid.spacings({i, j, k}), uniforms, start + i, op.load(start + i)));
      }
    }
    partials[k - planes.begin] = tallies.take();
  }
}

template <class Real, class Op>
void sweep(Cpu& /*cpu*/, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals) {
  const int max_rows = std::clamp(4096 / flow.grid.axis[X].cells, 4, 64);  // about 300 kB of velocity
  share_strips_among_threads(
      flow.grid.axis[Y].cells, max_rows, planes, totals,
      [&](Range rows, Range part, auto* partials) { sweep_strip(flow, op, rows, part, partials); });
}

}  // namespace halocline
