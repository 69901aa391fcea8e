// A tiled FP64 matmul on the tensor cores, for any sizes. Four warps share a 128 x 64 tile of the product.
#include <cuda_pipeline.h>

#include "kernels/gpu/launch.cuh"
#include "kernels/gpu/mma.cuh"
#include "kernels/matmul.hpp"

namespace halocline {
namespace {

constexpr int threads = 128;
constexpr int warp_rows = 64;
constexpr int warp_columns = 32;
constexpr int tile_rows = 2 * warp_rows;
constexpr int tile_columns = 2 * warp_columns;
constexpr int tile_depth = 16;
/// Slices in shared memory: one is multiplied while the next arrives. Two fit in the 64 kB of sm_75.
constexpr int stages = T_STAGES;

/// `Lines` rows of the left factor, or columns of the right, over `tile_depth` terms of the sum.
/// It keeps the order that global memory has, padded so that a fragment's lanes fall in different banks.
template <int Lines, bool DepthIsContiguous>
struct Slice {
  static constexpr int run = DepthIsContiguous ? tile_depth : Lines;
  static constexpr int runs = DepthIsContiguous ? Lines : tile_depth;
  static constexpr int pitch = run + 4;
  static constexpr int size = runs * pitch;

  __device__ static int at(int line, int k) { return DepthIsContiguous ? line * pitch + k : k * pitch + line; }

  /// Starts the copy from a factor of `lines` x `depth`. What lies outside it becomes zero.
  __device__ static void fetch(double* slice, const double* factor, Index lines, int depth, Index line, int k) {
    const int along = threadIdx.x % run;
    const int across = threadIdx.x / run;
    const Index stride = DepthIsContiguous ? depth : lines;
    const Index start = (DepthIsContiguous ? k : line) + along;
    const Index first_run = (DepthIsContiguous ? line : k) + across;
    const Index runs_left = (DepthIsContiguous ? lines : depth) - first_run;
    const int valid = start < stride ? static_cast<int>(min(runs_left, Index{runs})) : 0;
    const double* from = factor + first_run * stride + start;
    double* to = slice + across * pitch + along;
#pragma unroll
    for (int r = 0; r < runs; r += threads / run) {
      if (r < valid) {
        __pipeline_memcpy_async(to + r * pitch, from + r * stride, sizeof(double));
      } else {
        to[r * pitch] = 0;
      }
    }
  }
};

template <class Left, class Right>
__global__ void __launch_bounds__(threads, 2) multiply_tiles(const Matmul product) {
  extern __shared__ double shared[];
  // Neighbouring blocks share their rows, which then come from the cache.
  const int tiles_across = ceil_div(product.columns, tile_columns);
  const Index tiles_down = ceil_div(product.rows, tile_rows);
  const int column = blockIdx.x % tiles_across * tile_columns;
  const Index row = blockIdx.x / tiles_across % tiles_down * tile_rows;
  const Index b = blockIdx.x / tiles_across / tiles_down;

  const int slices = ceil_div(product.depth, tile_depth);
  const auto stage = [&](int slice) { return shared + slice % stages * (Left::size + Right::size); };
  const auto fetch = [&](int slice) {
    if (slice < slices) {
      const int k = slice * tile_depth;
      Left::fetch(stage(slice), product.left_of(b), product.rows, product.depth, row, k);
      Right::fetch(stage(slice) + Left::size, product.right_of(b), product.columns, product.depth, column, k);
    }
    __pipeline_commit();
  };

  const int warp = threadIdx.x / 32;
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
  const int warp_row = warp % 2 * warp_rows;
  const int warp_column = warp / 2 * warp_columns;
  constexpr int down = warp_rows / 16;
  constexpr int across = warp_columns / 8;
  double sum[down][across][4] = {};

  for (int slice = 0; slice < stages - 1; ++slice) fetch(slice);
  for (int slice = 0; slice < slices; ++slice) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();
    fetch(slice + stages - 1);
    const double* left = stage(slice) + Left::at(warp_row + g, t);
    const double* right = stage(slice) + Left::size + Right::at(warp_column + g, t);
    unrolled<tile_depth / 8>([&](auto eighth) {
      constexpr int k = 8 * eighth;
      double columns[across][2];
      unrolled<across>([&](auto n) {
        columns[n][0] = right[Right::at(8 * n, k)];
        columns[n][1] = right[Right::at(8 * n, k + 4)];
      });
      unrolled<down>([&](auto m) {
        const double rows[4] = {left[Left::at(16 * m, k)], left[Left::at(16 * m + 8, k)], left[Left::at(16 * m, k + 4)],
                                left[Left::at(16 * m + 8, k + 4)]};
        unrolled<across>([&](auto n) { mma_16x8x8(sum[m][n], rows, columns[n]); });
      });
    });
  }

  double* out = product.out_of(b);
  unrolled<down>([&](auto m) {
    unrolled<across>([&](auto n) {
      unrolled<4>([&](auto e) {
        const Index r = row + warp_row + 16 * m + 8 * (e / 2) + g;
        const int c = column + warp_column + 8 * n + 2 * t + e % 2;
        if (r < product.rows && c < product.columns) out[r * product.columns + c] = sum[m][n][e];
      });
    });
  });
}

template <bool LeftTransposed, bool RightTransposed>
void multiply_as(Gpu& gpu, const Matmul& product) {
  using Left = Slice<tile_rows, !LeftTransposed>;
  using Right = Slice<tile_columns, RightTransposed>;
  const Index blocks = ceil_div(product.rows, tile_rows) * ceil_div(product.columns, tile_columns) * product.batch;
  launch(gpu, multiply_tiles<Left, Right>, {blocks, threads, sizeof(double) * stages * (Left::size + Right::size)},
         product);
}

}  // namespace

void multiply(Gpu& gpu, const Matmul& product) {
  if (product.left.transposed) {
    (product.right.transposed ? multiply_as<true, true> : multiply_as<true, false>)(gpu, product);
  } else {
    (product.right.transposed ? multiply_as<false, true> : multiply_as<false, false>)(gpu, product);
  }
}

}  // namespace halocline
