// A block holds a band of columns in registers, a few rows to a thread, so that each kernel passes over memory once.
#include <algorithm>
#include <bit>

#include "kernels/gpu/launch.cuh"
#include "kernels/tridiagonal.hpp"

namespace halocline {
namespace {

constexpr int thread_rows = 16;
constexpr int block_threads = 256;
/// As many blocks as a multiprocessor's registers hold without spilling.
template <class Stored>
constexpr int resident_blocks = std::is_same_v<Stored, float> ? 3 : 2;

/// A block is `depth` threads along z for each of `width` columns. `count` blocks stride over one segment's bands.
struct Bands {
  int width;
  int depth;
  int count;
  int longest_distance;  // between the levels of a pair

  template <class Stored>
  Bands(const Gpu& gpu, const Tridiagonals<Stored>& systems) {
    constexpr int sector = std::max<int>(4, 32 / sizeof(Stored));
    depth = ceil_div(ceil_div(systems.row_count, systems.segments), thread_rows);
    longest_distance = static_cast<int>(std::bit_floor(depth - 1U));
    width = block_threads / depth / sector * sector;  // whole sectors of memory
    // Enough blocks that they drift apart and load while others compute, yet few enough to reuse their matrix.
    count = std::min(ceil_div(16 * gpu.info().multiprocessors, systems.segments), ceil_div(systems.columns, width));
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

  /// Calls body(has), where has(m) says whether there is a row m. A whole piece gets code without branches, in which
  /// the work of several rows overlaps.
  template <class Body>
  __device__ __forceinline__ void with_rows(Body body) const {
    count >= thread_rows ? body([](int /*m*/) { return true; }) : body([this](int m) { return m < count; });
  }
};

/// Calls visit(lower, upper) for the pairs of one tier of a binary tree over the levels, and passes a barrier.
template <class Visit>
__device__ void for_each_pair(const Bands& bands, int distance, Visit visit) {
  // The first threads take them, so that few warps are busy.
  const int level = 2 * distance * bands.level();
  const int lower = threadIdx.x + (level - bands.level()) * bands.width;
  if (level + distance < bands.depth) visit(lower, lower + distance * bands.width);
  __syncthreads();
}

/// For each band of this block: loads each thread's piece, condenses it, and welds the pieces. Level 0 of `segments`
/// then has the whole, and the others the seams. `finish(piece)` passes a barrier after its last use of them.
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
    piece.with_rows([&](auto has) {
      unrolled<thread_rows>([&](auto m) {
        if (has(m)) mine.append(matrix[m][bands.level()], piece.eigenvalue, widen(piece.x[m]));
      });
    });
    segments[threadIdx.x] = mine;
    __syncthreads();
    for (int distance = 1; distance <= bands.longest_distance; distance *= 2) {
      for_each_pair(bands, distance, [&](int lower, int upper) { weld(segments[lower], segments[upper]); });
    }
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
      condensed[systems.interface_slot(bands.segment(), piece.column)] = segments[threadIdx.x];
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
    if (bands.level() == 0) {
      auto& ends = neighbours[threadIdx.x] = {};
      if (outer != nullptr && piece.count > 0) ends = outer[systems.interface_slot(bands.segment(), piece.column)];
      if (outer == nullptr && systems.cyclic) ends = segments[threadIdx.x].closed();
    }
    __syncthreads();
    for (int distance = bands.longest_distance; distance > 0; distance /= 2) {
      for_each_pair(bands, distance,
                    [&](int lower, int upper) { part(segments[upper], neighbours[lower], neighbours[upper]); });
    }

    piece.with_rows([&](auto has) {
      // Eliminating again is cheaper than keeping the first pass's coefficients in registers.
      Wide<Stored> constant[thread_rows];
      double weight[thread_rows];
      Affine<Wide<Stored>> unknown{neighbours[threadIdx.x].below, 0, 0};
      unrolled<thread_rows>([&](auto m) {
        if (has(m)) unknown = eliminate(unknown, matrix[m][bands.level()], piece.eigenvalue, widen(piece.x[m]));
        constant[m] = unknown.constant;
        weight[m] = unknown.above;
      });
      Wide<Stored> next = neighbours[threadIdx.x].above;
      Stored* place = piece.past_end;
      unrolled<thread_rows>([&](auto from_end) {
        constexpr int m = thread_rows - 1 - from_end;
        place -= systems.columns;
        if (has(m)) store(*place, next = constant[m] + weight[m] * next);
      });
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
