#include "kernels/gpu/launch.cuh"
#include "kernels/tridiagonal.hpp"

namespace halocline {
namespace {

/// One thread streams through one segment of one column.
template <class Value>
struct CondenseColumn {
  Tridiagonals<Value> systems;
  Segment<Value>* condensed;

  __device__ void operator()(Index item) const {
    const int column = item % systems.columns;
    const int segment = item / systems.columns;
    const Range rows = systems.rows_of(segment);
    const double eigenvalue = systems.eigenvalues[column];
    auto result = Segment<Value>::empty();
    // A division holds back the loads that follow it, so a batch of them goes first.
    constexpr int batch = 8;
    for (int k = rows.begin; k < rows.end; k += batch) {
      Value rhs[batch];
      unrolled<batch>([&](auto m) { rhs[m] = systems.at(min(k + m, rows.end - 1), column); });
      unrolled<batch>([&](auto m) {
        if (k + m < rows.end) result.append(systems.rows[k + m], eigenvalue, rhs[m]);
      });
    }
    condensed[systems.interface_slot(segment, column)] = result;
  }
};

constexpr int thread_rows = 16;
constexpr int block_threads = 256;
/// As many blocks as a multiprocessor's registers hold without spilling.
template <class Value>
constexpr int resident_blocks = std::is_same_v<Value, Pair> ? 2 : 3;
constexpr int max_depth = max_segment_rows / thread_rows;

/// A block is `depth` threads along z for each of `width` columns. `count` blocks stride over one segment's columns.
struct BlockShape {
  int width;
  int depth;
  int count;
};

/// Reads and writes memory once: each thread condenses its rows in registers, one thread a column joins them, and
/// each thread solves its own.
template <class Value>
__global__ void __launch_bounds__(block_threads, resident_blocks<Value>)
    solve_in_registers(const Tridiagonals<Value> systems, const Neighbours<Value>* outer, const BlockShape shape) {
  __shared__ TridiagonalRow matrix[thread_rows][max_depth];
  __shared__ Segment<Value> segments[block_threads];
  __shared__ Neighbours<Value> neighbours[block_threads];
  const int segment = blockIdx.x / shape.count;
  const Range rows = systems.rows_of(segment);
  for (int n = threadIdx.x; n < rows.size(); n += blockDim.x) {
    matrix[n % thread_rows][n / thread_rows] = systems.rows[rows.begin + n];
  }
  __syncthreads();

  const int level = threadIdx.x / shape.width;
  const int first = rows.begin + level * thread_rows;
  const int stride = shape.count * shape.width;
  for (int band = blockIdx.x % shape.count * shape.width; band < systems.columns; band += stride) {
    const int column = band + threadIdx.x % shape.width;
    const bool inside = column < systems.columns;
    const int count = inside ? rows.end - first : 0;
    const double eigenvalue = inside ? systems.eigenvalues[column] : 0;

    Value x[thread_rows];
    Value* place = &systems.at(first, column);
    unrolled<thread_rows>([&](auto m) {
      x[m] = m < count ? *place : Value{};
      place += systems.columns;
    });
    auto mine = Segment<Value>::empty();
    unrolled<thread_rows>([&](auto m) {
      if (m < count) mine.append(matrix[m][level], eigenvalue, x[m]);
    });
    segments[threadIdx.x] = mine;
    __syncthreads();

    if (level == 0 && inside) {
      const Neighbours<Value> ends = outer ? outer[systems.interface_slot(segment, column)] : Neighbours<Value>{};
      join(segments + threadIdx.x, shape.depth, shape.width, ends, neighbours + threadIdx.x);
    }
    __syncthreads();

    // Eliminating again is cheaper than keeping the first pass's coefficients in registers.
    double weight[thread_rows];
    Affine<Value> unknown{neighbours[threadIdx.x].below, 0, 0};
    unrolled<thread_rows>([&](auto m) {
      if (m < count) unknown = eliminate(unknown, matrix[m][level], eigenvalue, x[m]);
      x[m] = unknown.constant;
      weight[m] = unknown.above;
    });
    Value next = neighbours[threadIdx.x].above;
    unrolled<thread_rows>([&](auto from_end) {
      constexpr int m = thread_rows - 1 - from_end;
      place -= systems.columns;
      if (m < count) *place = next = x[m] + weight[m] * next;
    });
  }
}

}  // namespace

template <class Value>
void condense(Gpu& gpu, const Tridiagonals<Value>& systems, Segment<Value>* condensed) {
  for_each(gpu, Index{systems.segments} * systems.columns, CondenseColumn<Value>{systems, condensed});
}

template <class Value>
void solve_segments(Gpu& gpu, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours) {
  const int depth = ceil_div(ceil_div(systems.row_count, systems.segments), thread_rows);
  const int width = block_threads / depth / 4 * 4;  // whole sectors of memory
  // Enough blocks that they drift apart and load while others compute, yet few enough to reuse their matrix.
  const int blocks = ceil_div(16 * gpu.multiprocessors(), systems.segments);
  const BlockShape shape{width, depth, std::min(blocks, ceil_div(systems.columns, width))};
  launch(gpu, solve_in_registers<Value>, {Index{systems.segments} * shape.count, width * depth}, systems, neighbours,
         shape);
}

using Backend = Gpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
