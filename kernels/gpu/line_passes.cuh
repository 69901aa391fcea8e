// Transforms of all lines of a field, in one pass. Unlike cuFFT's, they keep near copy speed at lengths that mix
// factors, give cosines and sines too, and can compute their input as they read it.
//
// A pass is called by all threads of a block, with the lines of one tile. Two real lines go through a tile as the two
// parts of a complex one. Complex modes are never `read_only`, since in a relay the same kernel has written them.
#pragma once

#include <tuple>

#include "kernels/gpu/line_tile.cuh"
#include "kernels/grid_view.hpp"
#include "kernels/tally.hpp"

namespace halocline {

/// The threads that a multiprocessor is to hold, which leaves each the registers for its loads in flight.
inline constexpr int resident_threads = 640;

/// A tile holds the lines from `first` on, but none from `end` on.
struct TileLines {
  unsigned first;
  unsigned end;
};

/// Starts the rows of a later block on their way to the L2 cache, so that memory is busy while this one computes.
template <class Real>
__device__ __forceinline__ void prefetch_rows(const LineFft<Real>& fft, TileLines tile, const Real* field,
                                              int row_length) {
  constexpr int blocks_ahead = 64;
  constexpr int piece = 64 / sizeof(Real);
  const Index first = tile.first + Index{blocks_ahead} * fft.tile_lines;
  if (fft.lines.in_stride > 1 || first + fft.tile_lines > tile.end) return;
  for (int n = threadIdx.x * piece; n < fft.tile_lines * row_length; n += blockDim.x * piece) {
    prefetch(field + first * row_length + n);
  }
}

/// A thread's share of two real lines. One that is past the last reads the last, and writes nothing.
template <class Real>
struct RealShare : Share<Real> {
  std::array<unsigned, 2> number;
  std::array<bool, 2> exists;

  __device__ RealShare(const LineFft<Real>& fft, TileLines tile, int stride)
      : Share<Real>(fft, fft.log_width, stride == 1) {
    unrolled<2>([&](auto part) {
      const unsigned wanted = tile.first + (part << fft.log_width) + this->line;
      exists[part] = wanted < tile.end;
      number[part] = exists[part] ? wanted : tile.end - 1;
    });
  }
};

/// Where the modes of a real line lie. Cosines are Fourier modes of the reordered line, turned, as Makhoul found in
/// 1980. Sines are the cosines, from the last, of the line with every other sign changed.
template <class Real, class Stored>
class ModeLine {
 public:
  __device__ ModeLine(const LineFft<Real>& fft, Stored* field, unsigned number, int stride)
      : fft_(fft),
        step_(fft.basis == Basis::sine ? -stride : stride),
        first_(field + (fft.basis == Basis::fourier
                            ? Index{number} * (fft.length / 2 + 1) * 2
                            : line_start(number, stride, fft.length) + (step_ < 0 ? (fft.length - 1) * stride : 0))) {}

  template <bool IsFourier>
  __device__ void put(int k, Complex<Real> twice_mode) const {
    if constexpr (IsFourier) {
      reinterpret_cast<Complex<Real>*>(first_)[k] = Real{0.5} * twice_mode;
    } else {
      const Complex<Real> turned = twice_mode * read_only(fft_.phases + k);
      if (k > 0) first_[(fft_.length - k) * step_] = -turned.im;
      first_[k * step_] = turned.re;
    }
  }

  template <bool IsFourier>
  __device__ Complex<Real> get(int k) const {
    if constexpr (IsFourier) {
      const Complex<Real> mode = reinterpret_cast<const Complex<Real>*>(first_)[k];
      // These two are real. Round-off there would pass into the other line, and a solve has magnified it.
      return {mode.re, k == 0 || 2 * k == fft_.length ? 0 : mode.im};
    } else {
      const Real image = k > 0 ? read_only(first_ + (fft_.length - k) * step_) : 0;
      return (Complex<Real>{read_only(first_ + k * step_), image} * read_only(fft_.phases + k)).conjugate();
    }
  }

 private:
  const LineFft<Real>& fft_;
  int step_;
  Stored* first_;
};

/// A thread's points are all even or all odd, so the first stands for all.
template <class Real>
__device__ __forceinline__ Real sign_of_point(const LineFft<Real>& fft, int n) {
  return fft.basis == Basis::sine && n % 2 == 1 ? -1 : 1;
}

/// The source is StoredLines or ComputedRows.
template <class Real, class Source>
struct PointsToModes {
  using Totals = typename Source::Totals;
  static constexpr int resident_threads = Source::resident_threads;

  LineFft<Real> fft;
  Source source;
  Real* out;

  __device__ __forceinline__ Totals operator()(TileLines tile) const {
    const Share<Real> from(fft, fft.log_width + 1, fft.lines.in_stride == 1);
    const unsigned number = tile.first + from.line;
    const auto line = source.line(fft, tile, min(number, tile.end - 1));
    Real* const part = &from.values->re + (from.line >> fft.log_width);
    const Real sign = sign_of_point(fft, from.first);
    Totals totals;
    const auto read_point = [&](int n) { return std::pair{read_only(fft.point_slots + n), line.load(n)}; };
    from.template move<Source::batch>(fft.length, read_point, [&](int n, const auto& point) {
      part[2 * point.first] = sign * line.value(point.second, n, totals);
    });

    transform_tile(fft);

    const RealShare<Real> to(fft, tile, fft.lines.out_stride);
    const ModeLine<Real, Real> first(fft, out, to.number[0], fft.lines.out_stride);
    const ModeLine<Real, Real> second(fft, out, to.number[1], fft.lines.out_stride);
    with_flag(fft.basis == Basis::fourier, [&](auto is_fourier) {
      const auto read_modes = [&](int k) {
        return Complexes<Real, 2>{to.values[read_only(fft.mode_slots + k)],
                                  to.values[read_only(fft.mode_slots + fft.length - k)].conjugate()};
      };
      to.template move<3>(fft.length / 2 + 1, read_modes, [&](int k, const auto& modes) {
        const auto [mode, image] = modes;
        if (to.exists[0]) first.template put<is_fourier>(k, image + mode);
        if (to.exists[1]) second.template put<is_fourier>(k, (image - mode).times_i());
      });
    });
    return number < tile.end ? totals : Totals{};
  }
};

template <class Real>
struct ModesToPoints {
  using Totals = NoTally;
  static constexpr int resident_threads = halocline::resident_threads;

  LineFft<Real> fft;
  const Real* in;
  Real* out;

  __device__ __forceinline__ Totals operator()(TileLines tile) const {
    prefetch_rows(fft, tile, in, fft.basis == Basis::fourier ? fft.length / 2 * 2 + 2 : fft.length);
    const RealShare<Real> from(fft, tile, fft.lines.in_stride);
    const ModeLine<Real, const Real> first(fft, in, from.number[0], fft.lines.in_stride);
    const ModeLine<Real, const Real> second(fft, in, from.number[1], fft.lines.in_stride);
    with_flag(fft.basis == Basis::fourier, [&](auto is_fourier) {
      const auto read_modes = [&](int k) {
        return std::tuple{read_only(fft.mode_slots + k), read_only(fft.mode_slots + fft.length - k),
                          first.template get<is_fourier>(k), second.template get<is_fourier>(k).times_i()};
      };
      from.template move<5>(fft.length / 2 + 1, read_modes, [&](int /*k*/, const auto& modes) {
        const auto& [slot, image_slot, a, b] = modes;
        from.values[image_slot] = (a - b).conjugate();
        from.values[slot] = a + b;
      });
    });

    transform_tile(fft);

    const int stride = fft.lines.out_stride;
    const RealShare<Real> to(fft, tile, stride);
    Real* const real_part = out + line_start(to.number[0], stride, fft.length);
    Real* const imaginary_part = out + line_start(to.number[1], stride, fft.length);
    const Real sign = sign_of_point(fft, to.first);
    const auto read_point = [&](int n) { return sign * to.values[read_only(fft.point_slots + n)]; };
    to.template move<4>(fft.length, read_point, [&](int n, Complex<Real> point) {
      if (to.exists[0]) real_part[n * stride] = point.re;
      if (to.exists[1]) imaginary_part[n * stride] = point.im;
    });
    return {};
  }
};

/// Columns of complex numbers, in place.
template <class Real>
struct TransformColumns {
  using Totals = NoTally;
  static constexpr int resident_threads = halocline::resident_threads;

  LineFft<Real> fft;
  Complex<Real>* field;
  const Slot* in_slots;
  const Slot* out_slots;

  TransformColumns(const LineFft<Real>& plan, Direction direction, Real* spectrum)
      : fft(plan),
        field(reinterpret_cast<Complex<Real>*>(spectrum)),
        in_slots(direction == Direction::forward ? fft.point_slots : fft.mode_slots),
        out_slots(direction == Direction::forward ? fft.mode_slots : fft.point_slots) {}

  __device__ __forceinline__ Totals operator()(TileLines tile) const {
    const Share<Real> share(fft, fft.log_width, false);
    const unsigned number = tile.first + share.line;
    const int count = number < tile.end ? fft.length : 0;
    const int stride = fft.lines.in_stride;
    Complex<Real>* const column = field + line_start(number, stride, fft.length);
    share.template move<16>(
        count, [&](int n) { return std::pair{read_only(in_slots + n), column[n * stride]}; },
        [&](int /*n*/, const auto& point) { share.values[point.first] = point.second; });
    transform_tile(fft);
    share.template move<4>(
        count, [&](int n) { return share.values[read_only(out_slots + n)]; },
        [&](int n, Complex<Real> mode) { column[n * stride] = mode; });
    return {};
  }
};

/// The lines of a field in memory.
template <class Real>
struct StoredLines {
  using Totals = NoTally;
  static constexpr int resident_threads = halocline::resident_threads;
  static constexpr int batch = 16;

  const Real* field;

  struct Line {
    const Real* first;
    int stride;

    __device__ Real load(int n) const { return read_only(first + n * stride); }
    __device__ static Real value(Real loaded, int /*n*/, Totals& /*none*/) { return loaded; }
  };

  __device__ Line line(const LineFft<Real>& fft, TileLines tile, unsigned number) const {
    prefetch_rows(fft, tile, field, fft.length);
    return {field + line_start(number, fft.lines.in_stride, fft.length), fft.lines.in_stride};
  }
};

/// The rows of a field that an operation computes.
template <class Real, class Op>
struct ComputedRows {
  using Totals = typename Op::Totals;
  static constexpr int resident_threads = 512;
  static constexpr int batch = 32 / sizeof(Real);

  GridView<Real> grid;
  Op op;

  struct Line {
    const Ends& x;
    typename Op::Row row;
    Spacings<Real> h;  // the same along the row, as an axis with a fast transform is uniform

    __device__ auto load(int i) const { return row.load(i, x.source(i - 1)); }
    template <class Loaded>
    __device__ Real value(const Loaded& loaded, int i, Totals& totals) const {
      return row.value(loaded, x, i, h, totals);
    }
  };

  __device__ Line line(const LineFft<Real>& /*fft*/, TileLines /*tile*/, unsigned number) const {
    const auto& [x, y, z] = grid.axis;
    const int j = number % y.cells;
    const int k = number / y.cells;
    const Site first{{0, j, k}, {0, y.source(j - 1), z.source(k - 1)}, {0, y.source(j + 1), z.source(k + 1)}};
    return {x, op.row(grid, first), grid.spacings(first.cell)};
  }
};

}  // namespace halocline
