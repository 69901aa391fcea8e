// A block holds a band of columns in registers, a few rows to a thread, so that each kernel passes over memory once.
#include <algorithm>

#include "kernels/gpu/launch.cuh"
#include "kernels/tridiagonal.hpp"

namespace halocline {
namespace {

constexpr int thread_rows = 16;
constexpr int block_threads = 256;
/// As many blocks as a multiprocessor's registers hold without spilling.
template <class Stored>
constexpr int resident_blocks = std::is_same_v<Wide<Stored>, Pair> ? 2 : 3;

/// A block is `depth` threads along z for each of `width` columns. `count` blocks stride over one segment's bands.
struct Bands {
  int width;
  int depth;
  int count;

  template <class Stored>
  Bands(const Gpu& gpu, const Tridiagonals<Stored>& systems) {
    constexpr int sector = std::max<int>(4, 32 / sizeof(Stored));
    depth = ceil_div(ceil_div(systems.row_count, systems.segments), thread_rows);
    width = block_threads / depth / sector * sector;  // whole sectors of memory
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
template <class Stored>
struct Piece {
  Stored x[thread_rows];
  Stored* past_end;  // in memory
  double eigenvalue;
  int column;
  int count;  // may exceed thread_rows, or be negative
};

/// For each band of this block: loads each thread's piece, condenses it into `segments`, and calls finish(piece) once
/// all threads have. `finish` passes a barrier after the last use of `segments`.
template <class Stored, class Finish>
__device__ void for_each_band(const Tridiagonals<Stored>& systems, const Bands& bands, Matrix& matrix,
                              Segment<Wide<Stored>>* segments, Finish finish) {
  const Range rows = systems.rows_of(bands.segment());
  for (int n = threadIdx.x; n < rows.size(); n += blockDim.x) {
    matrix[n % thread_rows][n / thread_rows] = systems.row(rows.begin + n);
  }
  __syncthreads();

  const int first = rows.begin + bands.level() * thread_rows;
  for (int band = blockIdx.x % bands.count * bands.width; band < systems.columns; band += bands.count * bands.width) {
    Piece<Stored> piece;
    piece.column = band + threadIdx.x % bands.width;
    const bool inside = piece.column < systems.columns;
    piece.count = inside ? rows.end - first : 0;
    piece.eigenvalue = inside ? systems.blend.weight() * systems.eigenvalues[piece.column] : 0;
    piece.past_end = &systems.at(first, piece.column);
    unrolled<thread_rows>([&](auto m) {
      piece.x[m] = m < piece.count ? *piece.past_end : Stored{};
      piece.past_end += systems.columns;
    });
    auto mine = Segment<Wide<Stored>>::empty();
    unrolled<thread_rows>([&](auto m) {
      if (m < piece.count) mine.append(matrix[m][bands.level()], piece.eigenvalue, widen(piece.x[m]));
    });
    segments[threadIdx.x] = mine;
    __syncthreads();
    finish(piece);
  }
}

template <class Stored>
__global__ void __launch_bounds__(block_threads, resident_blocks<Stored>)
    condense_bands(const Tridiagonals<Stored> systems, const Bands bands, Segment<Wide<Stored>>* condensed) {
  __shared__ Matrix matrix;
  __shared__ Segment<Wide<Stored>> segments[block_threads];
  for_each_band(systems, bands, matrix, segments, [&](const Piece<Stored>& piece) {
    if (bands.level() == 0 && piece.count > 0) {
      condensed[systems.interface_slot(bands.segment(), piece.column)] =
          chain(segments + threadIdx.x, bands.depth, bands.width);
    }
    __syncthreads();
  });
}

template <class Stored>
__global__ void __launch_bounds__(block_threads, resident_blocks<Stored>)
    solve_bands(const Tridiagonals<Stored> systems, const Bands bands, const Neighbours<Wide<Stored>>* outer) {
  __shared__ Matrix matrix;
  __shared__ Segment<Wide<Stored>> segments[block_threads];
  __shared__ Neighbours<Wide<Stored>> neighbours[block_threads];
  for_each_band(systems, bands, matrix, segments, [&](Piece<Stored>& piece) {
    if (bands.level() == 0 && piece.count > 0) {
      const auto ends =
          outer ? outer[systems.interface_slot(bands.segment(), piece.column)] : Neighbours<Wide<Stored>>{};
      join(segments + threadIdx.x, bands.depth, bands.width, ends, neighbours + threadIdx.x);
    }
    __syncthreads();

    // Eliminating again is cheaper than keeping the first pass's coefficients in registers.
    Wide<Stored> constant[thread_rows];
    double weight[thread_rows];
    Affine<Wide<Stored>> unknown{neighbours[threadIdx.x].below, 0, 0};
    unrolled<thread_rows>([&](auto m) {
      if (m < piece.count) unknown = eliminate(unknown, matrix[m][bands.level()], piece.eigenvalue, widen(piece.x[m]));
      constant[m] = unknown.constant;
      weight[m] = unknown.above;
    });
    Wide<Stored> next = neighbours[threadIdx.x].above;
    Stored* place = piece.past_end;
    unrolled<thread_rows>([&](auto from_end) {
      constexpr int m = thread_rows - 1 - from_end;
      place -= systems.columns;
      if (m < piece.count) store(*place, next = constant[m] + weight[m] * next);
    });
  });
}

}  // namespace

template <class Stored>
void condense(Gpu& gpu, const Tridiagonals<Stored>& systems, Segment<Wide<Stored>>* condensed) {
  const Bands bands(gpu, systems);
  launch(gpu, condense_bands<Stored>, bands.shape(systems.segments), systems, bands, condensed);
}

template <class Stored>
void solve_segments(Gpu& gpu, const Tridiagonals<Stored>& systems, const Neighbours<Wide<Stored>>* neighbours) {
  const Bands bands(gpu, systems);
  launch(gpu, solve_bands<Stored>, bands.shape(systems.segments), systems, bands, neighbours);
}

using Backend = Gpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
