// A block holds a band of columns in registers, a few rows to a thread, so that each kernel passes over memory once.
#include <algorithm>

#include "kernels/gpu/launch.cuh"
#include "kernels/tridiagonal.hpp"

namespace halocline {
namespace {

constexpr int thread_rows = 16;
constexpr int block_threads = 256;
/// As many blocks as a multiprocessor's registers hold without spilling.
template <class Value>
constexpr int resident_blocks = std::is_same_v<Value, Pair> ? 2 : 3;

/// A block is `depth` threads along z for each of `width` columns. `count` blocks stride over one segment's bands.
struct Bands {
  int width;
  int depth;
  int count;

  template <class Value>
  Bands(const Gpu& gpu, const Tridiagonals<Value>& systems) {
    depth = ceil_div(ceil_div(systems.row_count, systems.segments), thread_rows);
    width = block_threads / depth / 4 * 4;  // whole sectors of memory
    // Enough blocks that they drift apart and load while others compute, yet few enough to reuse their matrix.
    count = std::min(ceil_div(16 * gpu.multiprocessors(), systems.segments), ceil_div(systems.columns, width));
  }

  LaunchShape shape(int segments) const { return {Index{segments} * count, width * depth}; }
  __device__ int segment() const { return blockIdx.x / count; }
  __device__ int level() const { return threadIdx.x / width; }
};

/// A segment's rows in shared memory, by a thread's own row and its level.
using Matrix = TridiagonalRow[thread_rows][max_segment_rows / thread_rows];

/// One thread's rows of one column.
template <class Value>
struct Piece {
  Value x[thread_rows];
  Value* past_end;  // in memory
  double eigenvalue;
  int column;
  int count;  // may exceed thread_rows, or be negative
};

/// For each band of this block: loads each thread's piece, condenses it into `segments`, and calls finish(piece) once
/// all threads have. `finish` passes a barrier after the last use of `segments`.
template <class Value, class Finish>
__device__ void for_each_band(const Tridiagonals<Value>& systems, const Bands& bands, Matrix& matrix,
                              Segment<Value>* segments, Finish finish) {
  const Range rows = systems.rows_of(bands.segment());
  for (int n = threadIdx.x; n < rows.size(); n += blockDim.x) {
    matrix[n % thread_rows][n / thread_rows] = systems.rows[rows.begin + n];
  }
  __syncthreads();

  const int first = rows.begin + bands.level() * thread_rows;
  for (int band = blockIdx.x % bands.count * bands.width; band < systems.columns; band += bands.count * bands.width) {
    Piece<Value> piece;
    piece.column = band + threadIdx.x % bands.width;
    const bool inside = piece.column < systems.columns;
    piece.count = inside ? rows.end - first : 0;
    piece.eigenvalue = inside ? systems.eigenvalues[piece.column] : 0;
    piece.past_end = &systems.at(first, piece.column);
    unrolled<thread_rows>([&](auto m) {
      piece.x[m] = m < piece.count ? *piece.past_end : Value{};
      piece.past_end += systems.columns;
    });
    auto mine = Segment<Value>::empty();
    unrolled<thread_rows>([&](auto m) {
      if (m < piece.count) mine.append(matrix[m][bands.level()], piece.eigenvalue, piece.x[m]);
    });
    segments[threadIdx.x] = mine;
    __syncthreads();
    finish(piece);
  }
}

template <class Value>
__global__ void __launch_bounds__(block_threads, resident_blocks<Value>)
    condense_bands(const Tridiagonals<Value> systems, const Bands bands, Segment<Value>* condensed) {
  __shared__ Matrix matrix;
  __shared__ Segment<Value> segments[block_threads];
  for_each_band(systems, bands, matrix, segments, [&](const Piece<Value>& piece) {
    if (bands.level() == 0 && piece.count > 0) {
      condensed[systems.interface_slot(bands.segment(), piece.column)] =
          chain(segments + threadIdx.x, bands.depth, bands.width);
    }
    __syncthreads();
  });
}

template <class Value>
__global__ void __launch_bounds__(block_threads, resident_blocks<Value>)
    solve_bands(const Tridiagonals<Value> systems, const Bands bands, const Neighbours<Value>* outer) {
  __shared__ Matrix matrix;
  __shared__ Segment<Value> segments[block_threads];
  __shared__ Neighbours<Value> neighbours[block_threads];
  for_each_band(systems, bands, matrix, segments, [&](Piece<Value>& piece) {
    if (bands.level() == 0 && piece.count > 0) {
      const auto ends = outer ? outer[systems.interface_slot(bands.segment(), piece.column)] : Neighbours<Value>{};
      join(segments + threadIdx.x, bands.depth, bands.width, ends, neighbours + threadIdx.x);
    }
    __syncthreads();

    // Eliminating again is cheaper than keeping the first pass's coefficients in registers.
    double weight[thread_rows];
    Affine<Value> unknown{neighbours[threadIdx.x].below, 0, 0};
    unrolled<thread_rows>([&](auto m) {
      if (m < piece.count) unknown = eliminate(unknown, matrix[m][bands.level()], piece.eigenvalue, piece.x[m]);
      piece.x[m] = unknown.constant;
      weight[m] = unknown.above;
    });
    Value next = neighbours[threadIdx.x].above;
    Value* place = piece.past_end;
    unrolled<thread_rows>([&](auto from_end) {
      constexpr int m = thread_rows - 1 - from_end;
      place -= systems.columns;
      if (m < piece.count) *place = next = piece.x[m] + weight[m] * next;
    });
  });
}

}  // namespace

template <class Value>
void condense(Gpu& gpu, const Tridiagonals<Value>& systems, Segment<Value>* condensed) {
  const Bands bands(gpu, systems);
  launch(gpu, condense_bands<Value>, bands.shape(systems.segments), systems, bands, condensed);
}

template <class Value>
void solve_segments(Gpu& gpu, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours) {
  const Bands bands(gpu, systems);
  launch(gpu, solve_bands<Value>, bands.shape(systems.segments), systems, bands, neighbours);
}

using Backend = Gpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
