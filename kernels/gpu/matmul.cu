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
constexpr int stages = 2;

/// Starts copying `Count` doubles to shared memory, or zeros where `valid` is false.
template <int Count>
__device__ void copy_async(double* to, const double* from, bool valid) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  const int bytes = valid ? Count * sizeof(double) : 0;
  if constexpr (Count == 2) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address), "l"(from), "r"(bytes));
  }
#else
  unrolled<Count>([&](auto n) { to[n] = valid ? from[n] : 0; });
#endif
}

/// Streams `Lines` rows of the left factor, or columns of the right, in slices of `tile_depth` terms of the sum.
/// A slice keeps the order that global memory has, padded so that a fragment's lanes fall in different banks.
template <int Lines, bool DepthIsContiguous, int Vector>
class Slices {
  static constexpr int run = DepthIsContiguous ? tile_depth : Lines;
  static constexpr int runs = DepthIsContiguous ? Lines : tile_depth;
  static constexpr int pitch = run + 4;
  static constexpr int runs_at_once = threads * Vector / run;

 public:
  static constexpr int size = runs * pitch;

  __device__ static int at(int line, int k) { return DepthIsContiguous ? line * pitch + k : k * pitch + line; }

  /// From line `first` of a factor of `lines` x `depth`.
  __device__ Slices(const double* factor, Index lines, int depth, Index first) {
    const int along = threadIdx.x * Vector % run;
    const int across = threadIdx.x * Vector / run;
    const int line = DepthIsContiguous ? across : along;
    const int k = DepthIsContiguous ? along : across;
    stride_ = DepthIsContiguous ? depth : static_cast<int>(lines);
    from_ = factor + (DepthIsContiguous ? (first + line) * stride_ + k : Index{k} * stride_ + first + line);
    lines_left_ = static_cast<int>(min(lines - first, Index{Lines})) - line;
    depth_left_ = depth - k;
    slot_ = at(line, k);
  }

  /// Starts the copy of the next slice. What lies outside the factor becomes zero.
  __device__ void fetch(double* slice) {
    const int along_left = DepthIsContiguous ? depth_left_ : lines_left_;
    const int runs_left = along_left <= 0 ? 0 : DepthIsContiguous ? lines_left_ : depth_left_;
#pragma unroll
    for (int r = 0; r < runs; r += runs_at_once) {
      copy_async<Vector>(slice + slot_ + r * pitch, from_ + Index{r} * stride_, r < runs_left);
    }
    from_ += DepthIsContiguous ? tile_depth : Index{tile_depth} * stride_;
    depth_left_ -= tile_depth;
  }

 private:
  const double* from_;
  int stride_;
  int lines_left_;
  int depth_left_;
  int slot_;
};

template <class Left, class Right, int Vector>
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
  Left left_slices(product.left_of(b), product.rows, product.depth, row);
  Right right_slices(product.right_of(b), product.columns, product.depth, column);
  const auto fetch = [&](int slice) {
    if (slice < slices) {
      left_slices.fetch(stage(slice));
      right_slices.fetch(stage(slice) + Left::size);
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
      unrolled<4 / Vector>([&](auto part) {
        constexpr int e = part * Vector;
        const Index r = row + warp_row + 16 * m + 8 * (e / 2) + g;
        const int c = column + warp_column + 8 * n + 2 * t + e % 2;
        if (r >= product.rows || c >= product.columns) return;
        if constexpr (Vector == 2) {
          *reinterpret_cast<double2*>(out + r * product.columns + c) = {sum[m][n][e], sum[m][n][e + 1]};
        } else {
          out[r * product.columns + c] = sum[m][n][e];
        }
      });
    });
  });
}

template <bool LeftTransposed, bool RightTransposed, int Vector>
void multiply_as(Gpu& gpu, const Matmul& product) {
  using Left = Slices<tile_rows, !LeftTransposed, Vector>;
  using Right = Slices<tile_columns, RightTransposed, Vector>;
  const Index blocks = ceil_div(product.rows, tile_rows) * ceil_div(product.columns, tile_columns) * product.batch;
  const std::size_t shared_bytes = sizeof(double) * stages * (Left::size + Right::size);
  launch(gpu, multiply_tiles<Left, Right, Vector>, {blocks, threads, shared_bytes}, product);
}

template <int Vector>
void multiply_by(Gpu& gpu, const Matmul& product) {
  if (product.left.transposed) {
    (product.right.transposed ? multiply_as<true, true, Vector> : multiply_as<true, false, Vector>)(gpu, product);
  } else {
    (product.right.transposed ? multiply_as<false, true, Vector> : multiply_as<false, false, Vector>)(gpu, product);
  }
}

/// Whether every row in memory starts on 16 bytes, so that doubles can move in pairs.
bool has_even_rows(const Matmul& product) {
  const auto is_even = [](const double* matrix, Index row_length) {
    return row_length % 2 == 0 && reinterpret_cast<std::uintptr_t>(matrix) % sizeof(double2) == 0;
  };
  return is_even(product.left.data, product.left.transposed ? product.rows : product.depth) &&
         is_even(product.right.data, product.right.transposed ? product.depth : product.columns) &&
         is_even(product.out, product.columns);
}

}  // namespace

void multiply(Gpu& gpu, const Matmul& product) {
  (has_even_rows(product) ? multiply_by<2> : multiply_by<1>)(gpu, product);
}

}  // namespace halocline
