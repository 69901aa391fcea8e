// A tiled FP64 matmul on the tensor cores that folds each line, and so does half the work of a general one.
//
// A block computes the even and the odd product of one tile together, so the butterfly happens in registers. There is
// one block on each multiprocessor, and its stream of copies runs on from tile to tile.
#include "kernels/buffer.hpp"
#include "kernels/gpu/hopper.cuh"
#include "kernels/gpu/launch.cuh"
#include "kernels/gpu/matmul.hpp"

#ifndef T_WL
#define T_WL 4
#endif
#ifndef T_WM
#define T_WM 2
#endif
#ifndef T_STAGES
#define T_STAGES 4
#endif
#ifndef T_AHEAD
#define T_AHEAD 2
#endif
#ifndef T_SKEW
#define T_SKEW 0
#endif
#ifndef T_DOWN
#define T_DOWN 2
#endif
#ifndef T_BLOCKS
#define T_BLOCKS 1
#endif
#ifndef T_BULK
#define T_BULK 1
#endif
#ifndef T_ARR
#define T_ARR 32
#endif
#ifndef T_ACROSS
#define T_ACROSS 8 / T_DOWN
#endif
#ifndef T_MID
#define T_MID 1
#endif

namespace halocline {
namespace {

// A warp has `down` x `across` fragments of 16 lines x 8 points, for each parity.
constexpr int down = T_DOWN;
constexpr int across = T_ACROSS;
constexpr int warps_down = T_WL;
constexpr int warps_across = T_WM;
constexpr int threads = 32 * warps_down * warps_across;
constexpr int tile_lines = 16 * down * warps_down;
constexpr int tile_points = 8 * across * warps_across;
/// A slice is this many terms of the sum.
constexpr int depth = 16;
/// Slices in shared memory, and how many of them are on their way. The rest let the warps drift apart, so that one
/// multiplies while another stores.
constexpr int stages = T_STAGES;
constexpr int ahead = T_AHEAD;

/// The matrix's part of a slice, in the order that the lanes read it.
struct MatrixSlice {
  double2 fragment[depth / 8][2][tile_points / 8][32];
};

/// The field's part keeps the order that global memory has, padded so that the lanes read different banks.
template <class Real, bool Rows>
struct Stage {
  static constexpr int pitch = Rows ? depth + 2 : tile_lines + 32 / sizeof(Real);
  __device__ static int slot(int line, int k) { return Rows ? line * pitch + k : k * pitch + line; }

  MatrixSlice matrix;
  Real field[2][(Rows ? tile_lines : depth) * pitch];  // points from the start of each line, and from its end
};

template <class Real>
struct Product {
  const MatrixSlice* matrix;  // [tile across][slice]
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
  __device__ int first_point(int tile) const { return tile % tiles_across * tile_points; }
};

#if __CUDA_ARCH__ >= 900

/// One thread's share of the copies of all the block's tiles, slice after slice.
template <class Real, bool Rows, int Vector>
class Copier {
  static constexpr int run = (Rows ? depth : tile_lines) / Vector;  // threads on consecutive addresses
  static constexpr int runs = threads / run;

 public:
  __device__ explicit Copier(const Product<Real>& p) { begin_tile(p, blockIdx.x); }

  __device__ bool is_done(const Product<Real>& p) const { return tile_ >= p.tiles; }

  /// What lies past the middle of a line meets zeros in the matrix.
  __device__ void start_next(const Product<Real>& p, Stage<Real, Rows>& stage, SplitBarrier& filled) {
#if T_BULK
    if (threadIdx.x == 0) filled.copy_whole(&stage.matrix, matrix_, sizeof(MatrixSlice));
#else
#pragma unroll
    for (int n = 0; n < sizeof(MatrixSlice) / sizeof(double2); n += threads) {
      copy_async<16>(reinterpret_cast<double2*>(&stage.matrix) + n + threadIdx.x,
                     reinterpret_cast<const double2*>(matrix_) + n + threadIdx.x);
    }
#endif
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

  __device__ void begin_tile(const Product<Real>& p, int tile) {
    const int stride = Rows ? 1 : p.in_stride;
    tile_ = tile;
    slices_left_ = p.slices;
    matrix_ = p.matrix + tile % p.tiles_across * p.slices;
    from_[0] = p.in + line_start(p.first_line(tile) + line(), stride, p.size) + k() * stride;
    from_[1] = from_[0] + (p.used - depth) * stride;
  }

  int tile_;
  int slices_left_;
  const MatrixSlice* matrix_;
  const Real* from_[2];
};

/// A warp's part of a tile. Rows g and g + 8 of a fragment are lines 2g and 2g + 1, so a lane has a 2 x 2 square.
template <class Real, Fold Kind>
class WarpSums {
 public:
  /// Adds terms 8 * Eighth to 8 * Eighth + 7 of a slice.
  template <int Eighth, bool Rows>
  __device__ void load(const Stage<Real, Rows>& stage) {
    const int t = threadIdx.x % 4;
    // The far end of a line was copied as it lies, so its terms run backwards.
    const Real* ends[2] = {stage.field[0] + stage.slot(lane_line(), t),
                           stage.field[1] + stage.slot(lane_line(), depth - 1 - t)};
    auto& field = field_[Eighth];
    unrolled<down>([&](auto m) {
      unrolled<2>([&](auto end) {
        unrolled<2>([&](auto e) {
          const Real* at = ends[end] + stage.slot(16 * m, (end == 0 ? 1 : -1) * (8 * Eighth + 4 * e));
          const Two<Real> two = Rows ? Two<Real>{at[0], at[stage.pitch]} : *reinterpret_cast<const Two<Real>*>(at);
          field[m][end][2 * e] = two.first;
          field[m][end][2 * e + 1] = two.second;
        });
      });
      if constexpr (Kind == Fold::input) unrolled<4>([&](auto e) { butterfly(field[m][0][e], field[m][1][e]); });
    });
  }

  template <int Eighth, bool Rows>
  __device__ void add(const Stage<Real, Rows>& stage) {
    auto& field = field_[Eighth];
    unrolled<2>([&](auto parity) {
      unrolled<across>([&](auto n) {
        const double2 matrix = stage.matrix.fragment[Eighth][parity][warp_point() / 8 + n][threadIdx.x % 32];
        unrolled<down>([&](auto m) { mma_16x8x8(sum_[parity][m][n], field[m][parity], matrix); });
      });
    });
  }

  template <int Vector, bool Rows>
  __device__ void store(const Product<Real>& p, int tile) {
    const int stride = Rows ? 1 : p.out_stride;
    const int first_point = p.first_point(tile) + warp_point() + 2 * (threadIdx.x % 4);
    const auto put = [](Real* at, double first, double second) {
      *reinterpret_cast<Two<Real>*>(at) = {static_cast<Real>(first), static_cast<Real>(second)};
    };
    unrolled<down>([&](auto m) {
      const int line = p.first_line(tile) + lane_line() + 16 * m;
      Real* const out[2] = {p.out + line_start(line, stride, p.size), p.out + line_start(line + 1, stride, p.size)};
      unrolled<across>([&](auto n) {
        const int point = first_point + 8 * n;
        const int image = p.used - 1 - point;
        double(&low)[4] = sum_[0][m][n];
        double(&high)[4] = sum_[1][m][n];
        if constexpr (Kind == Fold::output) unrolled<4>([&](auto e) { butterfly(low[e], high[e]); });
        if constexpr (Vector == 1) {
          unrolled<4>([&](auto e) {
            if (point + e % 2 <= image - e % 2) out[e / 2][(point + e % 2) * stride] = low[e];
            if (point + e % 2 < image - e % 2) out[e / 2][(image - e % 2) * stride] = high[e];
            if (point + e % 2 == 0 && p.used < p.size) out[e / 2][p.used * stride] = 0;
          });
        } else if (point < image) {
          unrolled<2>([&](auto e) {
            if constexpr (Rows) {
              put(out[e] + point, low[2 * e], low[2 * e + 1]);
              put(out[e] + image - 1, high[2 * e + 1], high[2 * e]);
            } else {
              put(out[0] + (point + e) * stride, low[e], low[e + 2]);
              put(out[0] + (image - e) * stride, high[e], high[e + 2]);
            }
          });
        }
      });
    });
  }

 private:
  __device__ static int lane_line() { return threadIdx.x / 32 % warps_down * 16 * down + threadIdx.x % 32 / 4 * 2; }
  __device__ static int warp_point() { return threadIdx.x / 32 / warps_down * 8 * across; }

  double field_[2][down][2][4];
  double sum_[2][down][across][4] = {};
};

#endif

template <class Real, Fold Kind, bool Rows, int Vector>
__global__ void __launch_bounds__(threads, T_BLOCKS) multiply_folded([[maybe_unused]] const Product<Real> p) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ double2 shared[];
  __shared__ SplitBarrier filled[stages];
  __shared__ SplitBarrier emptied[stages];
  auto* ring = reinterpret_cast<Stage<Real, Rows>*>(shared);
  if (threadIdx.x < stages) filled[threadIdx.x].expect(threads), emptied[threadIdx.x].expect(threads / T_ARR);
  __syncthreads();

  Copier<Real, Rows, Vector> copier(p);
  const auto fetch = [&](unsigned step) {
    if (copier.is_done(p)) return;
    if (step >= stages) emptied[step % stages].wait(step / stages - 1);
    copier.start_next(p, ring[step % stages], filled[step % stages]);
  };
#pragma unroll 1
  for (int step = 0; step < ahead; ++step) fetch(step);
#if T_SKEW
  if (threadIdx.x >= 128) {
    filled[0].wait(0);
    const auto t0 = clock64();
    while (clock64() - t0 < T_SKEW) {
    }
  }
#endif
  unsigned step = 0;
  for (int tile = blockIdx.x; tile < p.tiles; tile += gridDim.x) {
    WarpSums<Real, Kind> sums;
    for (int slice = 0; slice < p.slices; ++slice, ++step) {
      if (T_MID == 0) fetch(step + ahead);
      filled[step % stages].wait(step / stages);
      const auto& stage = ring[step % stages];
      sums.template load<0>(stage);
      if (T_MID == 3 || T_MID == 4) sums.template load<1>(stage);
      if (T_MID == 3) fetch(step + ahead);
      sums.template add<0>(stage);
      if (T_MID == 5) sums.template load<1>(stage);
      if (T_MID == 1 || T_MID >= 4) fetch(step + ahead);
      if (T_MID < 3) sums.template load<1>(stage);
      sums.template add<1>(stage);
      if (T_ARR == 32) __syncwarp();
      if (threadIdx.x % T_ARR == 0) emptied[step % stages].arrive();
      if (T_MID == 2) fetch(step + ahead);
    }
    if (p.out_stride == 1) {
      sums.template store<Vector, true>(p, tile);
    } else {
      sums.template store<Vector, false>(p, tile);
    }
  }
#endif
}

std::vector<MatrixSlice> slices_of(const LineMatrix& matrix) {
  std::vector<MatrixSlice> slices;
  for (int first_point = 0; first_point < matrix.half(); first_point += tile_points) {
    for (int first_term = 0; first_term < matrix.half(); first_term += depth) {
      MatrixSlice& slice = slices.emplace_back();
      for (int point = 0; point < tile_points; ++point) {
        for (const int k : {0, 1, 2, 3, 8, 9, 10, 11}) {
          for (const int parity : {0, 1}) {
            slice.fragment[k / 8][parity][point / 8][point % 8 * 4 + k % 8] = {
                matrix.half_entry(parity, first_point + point, first_term + k),
                matrix.half_entry(parity, first_point + point, first_term + k + 4)};
          }
        }
      }
    }
  }
  return slices;
}

template <class Real>
class FoldedMatmul final : public Matmul<Real> {
 public:
  FoldedMatmul(Gpu& gpu, const LineMatrix& matrix, Lines lines)
      : gpu_(gpu),
        matrix_(gpu, slices_of(matrix)),
        kernel_(matrix.fold == Fold::input ? choose<Fold::input>(matrix, lines) : choose<Fold::output>(matrix, lines)) {
    const int tiles_across = ceil_div(matrix.half(), tile_points);
    product_ = {matrix_.data(),
                nullptr,
                nullptr,
                static_cast<int>(lines.count),
                lines.in_stride,
                lines.out_stride,
                matrix.size,
                matrix.used,
                ceil_div(matrix.half(), depth),
                tiles_across,
                static_cast<int>(ceil_div(lines.count, tile_lines) * tiles_across)};
  }

  void apply(const Real* in, Real* out) override {
    product_.in = in;
    product_.out = out;
    const int blocks = std::min(product_.tiles, gpu_.multiprocessors() * T_BLOCKS);
    launch(gpu_, kernel_, {blocks, threads, stages * sizeof(Stage<Real, true>)}, product_);
  }

 private:
  using Kernel = void (*)(Product<Real>);

  template <Fold Kind>
  static Kernel choose(const LineMatrix& matrix, Lines lines) {
    // Values move in twos where no two straddle the middle of a line or the end of a row.
    const bool in_twos =
        matrix.used == matrix.size && matrix.size % 4 == 0 &&
        (std::max(lines.in_stride, lines.out_stride) % 2 == 0 || std::max(lines.in_stride, lines.out_stride) == 1);
    if (lines.in_stride == 1)
      return in_twos ? multiply_folded<Real, Kind, true, 2> : multiply_folded<Real, Kind, true, 1>;
    return in_twos ? multiply_folded<Real, Kind, false, 2> : multiply_folded<Real, Kind, false, 1>;
  }

  Gpu& gpu_;
  Buffer<Gpu, MatrixSlice> matrix_;
  Kernel kernel_;
  Product<Real> product_;
};

}  // namespace

bool can_fold(const Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  if (matrix.fold == Fold::none || matrix.used < depth || lines.count < tile_lines) return false;
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, multiply_folded<double, Fold::input, true, 2>), "inspect a kernel");
  return kernel.ptxVersion >= 90 &&
         gpu.max_shared_bytes() >= kernel.sharedSizeBytes + stages * sizeof(Stage<double, true>);
}

template <class Real>
std::unique_ptr<Matmul<Real>> plan_folded_matmul(Gpu& gpu, const LineMatrix& matrix, Lines lines) {
  return std::make_unique<FoldedMatmul<Real>>(gpu, matrix, lines);
}

template std::unique_ptr<Matmul<float>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);
template std::unique_ptr<Matmul<double>> plan_folded_matmul(Gpu&, const LineMatrix&, Lines);

}  // namespace halocline
