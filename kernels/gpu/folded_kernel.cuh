// A tiled FP64 matmul on the tensor cores that folds each line, and so does half the work of a general one.
//
// A block computes the even and the odd product of one tile together, so the butterflies happen in registers. There is
// one block on each multiprocessor, and its stream of copies runs on from tile to tile.
#pragma once

#include "kernels/gpu/hopper.cuh"
#include "kernels/gpu/launch.cuh"
#include "kernels/matmul.hpp"

namespace halocline::folded {

/// A warp computes two squares of this many lines and points.
inline constexpr int square = 32;
inline constexpr int warps = 8;
inline constexpr int threads = 32 * warps;
/// A slice is this many terms of the sum.
inline constexpr int depth = 16;
/// Slices in shared memory, and how many of them are on their way. The rest let the warps drift apart, so that one
/// multiplies while another stores.
inline constexpr int stages = 4;
inline constexpr int ahead = 3;

/// The warps' squares make a tile of 64 or 128 points. A wide one is faster, since more of it comes through the copy
/// engine, but may overhang further.
HALOCLINE_HD constexpr int lines_of_tile(int points) { return warps * square * square / points; }

/// Even results count from the start of a line, and odd ones from its end.
struct Square {
  int parity;
  int first_point;  // in the tile
};

/// Square 0 or 1 of the warps in a column of the tile. A butterfly on the output needs both parities in one warp. On
/// the input, a warp that keeps to one parity does only half of each butterfly.
HALOCLINE_HD constexpr Square square_of(Fold fold, int column, int which) {
  return fold == Fold::output ? Square{which, square * column} : Square{column % 2, square * (column / 2 * 2 + which)};
}

// Which factor of an mma the field is depends on its layout, so that every lane loads and stores neighbours in twos.
//   Lines are   Left factor   Lane 4 g + t has the terms   the points     the lines
//   rows        the matrix    2t, 2t + 1                   2g, 2g + 1     2t, 2t + 1
//   columns     the field     t, t + 4                     2t, 2t + 1     2g, 2g + 1

/// The matrix's part of a slice, in the order that the lanes read it.
template <int Points>
struct MatrixSlice {
  Two<double> fragment[depth / 8][2][Points / square][square / 8][32];  // [octet][which][column][two][lane]
};

/// The field's part keeps the order that global memory has, swizzled or padded so that the lanes read different banks.
template <class Real, int Points, bool Rows>
struct Stage {
  static constexpr int tile_lines = lines_of_tile(Points);
  static constexpr int pitch = Rows ? depth : tile_lines + 32 / sizeof(Real);
  __device__ static int slot(int line, int k) { return Rows ? line * pitch + (k ^ line % 2 * 8) : k * pitch + line; }

  MatrixSlice<Points> matrix;
  Real field[2][(Rows ? tile_lines : depth) * pitch];  // points from the start of each line, and from its end
};

template <class Real, int Points>
struct Product {
  static constexpr int tile_lines = lines_of_tile(Points);

  const MatrixSlice<Points>* matrix;  // [tile across][slice]
  const Real* in;
  Real* out;
  int lines;
  int in_stride;
  int out_stride;
  int size;
  int used;
  int slices;
  int tiles_across;
  int tiles;

  /// Neighbouring blocks share their lines, which then come from the cache. The last tile moves back to stay whole.
  __device__ int first_line(int tile) const { return min(tile / tiles_across * tile_lines, lines - tile_lines); }
  __device__ int first_point(int tile) const { return tile % tiles_across * Points; }
};

#if __CUDA_ARCH__ >= 900

/// One thread's share of the copies of all the block's tiles, slice after slice.
template <class Real, int Points, bool Rows, int Vector>
class Copier {
  static constexpr int tile_lines = lines_of_tile(Points);
  static constexpr int run = (Rows ? depth : tile_lines) / Vector;  // threads on consecutive addresses
  static constexpr int runs = threads / run;

 public:
  __device__ explicit Copier(const Product<Real, Points>& p) { begin_tile(p, blockIdx.x); }

  __device__ bool is_done(const Product<Real, Points>& p) const { return tile_ >= p.tiles; }

  /// What lies past the middle of a line meets zeros in the matrix.
  __device__ void start_next(const Product<Real, Points>& p, Stage<Real, Points, Rows>& stage, SplitBarrier& filled) {
    if (threadIdx.x == 0) filled.copy_whole(&stage.matrix, matrix_, sizeof stage.matrix);
    const int pitch = Rows ? p.size : p.in_stride;
    unrolled<2>([&](auto end) {
      Real* to = stage.field[end] + stage.slot(line(), k());
      unrolled<(Rows ? tile_lines : depth) / runs>([&](auto r) {
        copy_async<Vector * sizeof(Real)>(to + r * runs * stage.pitch, from_[end] + r * runs * pitch);
      });
      from_[end] += (end == 0 ? depth : -depth) * (Rows ? 1 : pitch);
    });
    filled.arrive_after_copies();
    ++matrix_;
    if (--slices_left_ == 0) begin_tile(p, tile_ + gridDim.x);
  }

 private:
  __device__ static int line() { return Rows ? threadIdx.x / run : threadIdx.x % run * Vector; }
  __device__ static int k() { return Rows ? threadIdx.x % run * Vector : threadIdx.x / run; }

  __device__ void begin_tile(const Product<Real, Points>& p, int tile) {
    const int stride = Rows ? 1 : p.in_stride;
    tile_ = tile;
    slices_left_ = p.slices;
    matrix_ = p.matrix + tile % p.tiles_across * p.slices;
    from_[0] = p.in + line_start(p.first_line(tile) + line(), stride, p.size) + k() * stride;
    from_[1] = from_[0] + (p.used - depth) * stride;
  }

  int tile_;
  int slices_left_;
  const MatrixSlice<Points>* matrix_;
  const Real* from_[2];
};

/// A warp's part of a tile.
template <class Real, int Points, Fold Kind, bool Rows>
class WarpSums {
  static constexpr int tile_lines = lines_of_tile(Points);
  static constexpr int down = square / 16;
  static constexpr int across = square / 8;

 public:
  /// Adds terms 8 * Octet to 8 * Octet + 7 of a slice, to one square or both.
  template <int Octet, int Squares>
  __device__ void add(const Stage<Real, Points, Rows>& stage) {
    double field[2][4][2];  // a lane has eight values of each square's factor, which come in twos
    double matrix[2][4][2];
    unrolled<4>([&](auto n) { unrolled<2>([&](auto end) { load_field<Octet, end, n>(stage, field[end][n]); }); });
    unrolled<8>([&](auto n) {
      const Two<double> two = stage.matrix.fragment[Octet][n / 4][column()][n % 4][threadIdx.x % 32];
      matrix[n / 4][n % 4][0] = two.first, matrix[n / 4][n % 4][1] = two.second;
    });
    if constexpr (Kind == Fold::input) fold(field);
    unrolled<Squares>([&](auto which) {
      const auto& left = Rows ? matrix[which] : field[which];
      const auto& right = Rows ? field[which] : matrix[which];
      unrolled<down * across>([&](auto step) {
        constexpr int m = Rows ? step / across : step % down;
        constexpr int n = Rows ? step % across : step / down;
        mma_16x8x8(sum_[m][n][which], {left[2 * m][0], left[2 * m][1], left[2 * m + 1][0], left[2 * m + 1][1]},
                   right[n]);
      });
    });
  }

  template <int Vector, bool GivesRows>
  __device__ void store(const Product<Real, Points>& p, int tile) {
    const int stride = GivesRows ? 1 : p.out_stride;
    const int first_line = p.first_line(tile) + warp_line() + 2 * (Rows ? t() : g());
    const int first_point = p.first_point(tile) + 2 * (Rows ? g() : t());
    unrolled<(Rows ? across : down)>([&](auto l) {
      const int line = first_line + (Rows ? 8 : 16) * l;
      Real* const out[2] = {p.out + line_start(line, stride, p.size), p.out + line_start(line + 1, stride, p.size)};
      unrolled<(Rows ? down : across)>([&](auto j) {
        auto& sums = sum_[Rows ? j : l][Rows ? l : j];
        if constexpr (Kind == Fold::output) unrolled<4>([&](auto e) { butterfly(sums[0][e], sums[1][e]); });
        unrolled<2>([&](auto which) {
          const Square its = square_of(Kind, column(), which);
          store_four<Vector, GivesRows>(p, out, first_point + its.first_point + (Rows ? 16 : 8) * j, its.parity == 1,
                                        sums[which]);
        });
      });
    });
  }

 private:
  __device__ static int g() { return threadIdx.x % 32 / 4; }
  __device__ static int t() { return threadIdx.x % 4; }
  __device__ static int warp_line() { return threadIdx.x / 32 * square % tile_lines; }
  __device__ static int column() { return threadIdx.x / 32 * square / tile_lines; }

  /// The far end of a line was copied as it lies, so it meets its images backwards. Odd modes, which lie there in the
  /// inverse, are read as they come: the matrix's terms run backwards instead.
  template <int Octet, int End, int N>
  __device__ static void load_field(const Stage<Real, Points, Rows>& stage, double (&values)[2]) {
    constexpr bool backwards = End == 1 && Kind == Fold::input;
    const int k = 8 * Octet + (Rows ? 2 * t() : t() + 4 * (N % 2));
    const Real* start =
        stage.field[End] + stage.slot(warp_line() + (Rows ? g() : 2 * g()), backwards ? depth - k - (Rows ? 2 : 1) : k);
    const auto two = *reinterpret_cast<const Two<Real>*>(start + stage.slot(Rows ? 8 * N : 16 * (N / 2), 0));
    values[Rows && backwards ? 1 : 0] = two.first;
    values[Rows && backwards ? 0 : 1] = two.second;
  }

  /// Turns both ends into the part of the warp's parity. Additions share the tensor cores' pipe, and each change
  /// between the two stalls it, so they go in one burst.
  __device__ static void fold(double (&field)[2][4][2]) {
    const double sign = square_of(Kind, column(), 0).parity == 0 ? 1 : -1;
    keep_order();
    unrolled<8>([&](auto n) {
      double& low = field[0][n / 2][n % 2];
      double& high = field[1][n / 2][n % 2];
      low = high = low + sign * high;
    });
    keep_order();
  }

  /// Two points of two lines.
  template <int Vector, bool GivesRows>
  __device__ static void store_four(const Product<Real, Points>& p, Real* const (&out)[2], int point, bool from_end,
                                    const double (&sum)[4]) {
    const int stride = GivesRows ? 1 : p.out_stride;
    const int points = (p.used + (from_end ? 0 : 1)) / 2;
    const auto place = [&](int j) { return from_end ? p.used - 1 - point - j : point + j; };
    const auto at = [&](int line, int j) { return static_cast<Real>(sum[Rows ? 2 * j + line : 2 * line + j]); };
    const auto two = [](Real* start) -> Two<Real>& { return *reinterpret_cast<Two<Real>*>(start); };
    if (Vector == 1 || point + 1 == points) {
      unrolled<4>([&](auto e) {
        constexpr int line = e / 2;
        constexpr int j = e % 2;
        if (point + j < points) out[line][place(j) * stride] = at(line, j);
        if (point + j == 0 && !from_end && p.used < p.size) out[line][p.used * stride] = 0;
      });
    } else if (point < points) {
      unrolled<2>([&](auto e) {
        if constexpr (GivesRows) {
          two(out[e] + (from_end ? place(1) : place(0))) =
              from_end ? Two<Real>{at(e, 1), at(e, 0)} : Two<Real>{at(e, 0), at(e, 1)};
        } else {
          two(out[0] + place(e) * stride) = {at(0, e), at(1, e)};
        }
      });
    }
  }

  double sum_[down][across][2][4] = {};
};

#endif

template <class Real, int Points, Fold Kind, bool Rows, int Vector>
__global__ void __launch_bounds__(threads, 1) multiply_folded([[maybe_unused]] const Product<Real, Points> p) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ Two<double> shared[];
  __shared__ SplitBarrier filled[stages];
  __shared__ SplitBarrier emptied[stages];
  auto* ring = reinterpret_cast<Stage<Real, Points, Rows>*>(shared);
  if (threadIdx.x < stages) filled[threadIdx.x].expect(threads), emptied[threadIdx.x].expect(threads);
  __syncthreads();

  Copier<Real, Points, Rows, Vector> copier(p);
  const auto fetch = [&](unsigned step) {
    if (copier.is_done(p)) return;
    if (step >= stages) emptied[step % stages].wait(step / stages - 1);
    copier.start_next(p, ring[step % stages], filled[step % stages]);
  };
#pragma unroll 1
  for (int step = 0; step < ahead; ++step) fetch(step);
  unsigned step = 0;
  for (int tile = blockIdx.x; tile < p.tiles; tile += gridDim.x) {
    WarpSums<Real, Points, Kind, Rows> sums;
    const auto add_slices = [&](auto squares) {
      for (int slice = 0; slice < p.slices; ++slice, ++step) {
        filled[step % stages].wait(step / stages);
        sums.template add<0, squares>(ring[step % stages]);
        fetch(step + ahead);
        sums.template add<1, squares>(ring[step % stages]);
        emptied[step % stages].arrive();
      }
    };
    // In a line's last narrow tile, the second squares of a forward product may all lie past the middle.
    if (Kind == Fold::input && Points == 2 * square && 2 * (p.first_point(tile) + square) >= p.used) {
      add_slices(std::integral_constant<int, 1>{});
    } else {
      add_slices(std::integral_constant<int, 2>{});
    }
    if (p.out_stride == 1) {
      sums.template store<Vector, true>(p, tile);
    } else {
      sums.template store<Vector, false>(p, tile);
    }
  }
#endif
}

}  // namespace halocline::folded
