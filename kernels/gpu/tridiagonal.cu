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

constexpr int thread_rows = T_ROWS;
constexpr int block_threads = T_TRI_THREADS;
static_assert(block_threads / (max_segment_rows / thread_rows) >= 4, "rows of a block must fill memory sectors");

/// A block is `depth` threads along z for each of `width` columns.
struct BlockShape {
  int width;
  int depth;
};

/// Reads and writes memory once: each thread condenses its rows in registers, one thread a column joins them, and
/// each thread solves its own.
template <class Value>
__global__ void __launch_bounds__(block_threads, T_TRI_BLOCKS)
    solve_in_registers(const Tridiagonals<Value> systems, const Neighbours<Value>* outer, const BlockShape shape) {
  __shared__ Segment<Value> segments[block_threads];
  __shared__ Neighbours<Value> neighbours[block_threads];
  const int bands = ceil_div(systems.columns, shape.width);
  const int segment = blockIdx.x / bands;
  const int column = blockIdx.x % bands * shape.width + threadIdx.x % shape.width;
  const Range rows = systems.rows_of(segment);
  const int first = rows.begin + threadIdx.x / shape.width * thread_rows;
  const bool inside = column < systems.columns;
  const int count = inside ? rows.end - first : 0;
  const double eigenvalue = inside ? systems.eigenvalues[column] : 0;

  Value x[thread_rows];
  unrolled<thread_rows>([&](auto m) { x[m] = m < count ? systems.at(first + m, column) : Value{}; });
  auto mine = Segment<Value>::empty();
  unrolled<thread_rows>([&](auto m) {
    if (m < count) mine.append(systems.rows[first + m], eigenvalue, x[m]);
  });
  segments[threadIdx.x] = mine;
  __syncthreads();

  if (threadIdx.x < shape.width && inside) {
    const Neighbours<Value> ends = outer ? outer[systems.interface_slot(segment, column)] : Neighbours<Value>{};
    join(segments + threadIdx.x, shape.depth, shape.width, ends, neighbours + threadIdx.x);
  }
  __syncthreads();
  if (count <= 0) return;

  // Eliminating again is cheaper than keeping the first pass's coefficients in registers.
  double weight[thread_rows];
  Affine<Value> unknown{neighbours[threadIdx.x].below, 0, 0};
  unrolled<thread_rows>([&](auto m) {
    if (m < count) unknown = eliminate(unknown, systems.rows[first + m], eigenvalue, x[m]);
    x[m] = unknown.constant;
    weight[m] = unknown.above;
  });
  Value next = neighbours[threadIdx.x].above;
  unrolled<thread_rows>([&](auto from_end) {
    constexpr int m = thread_rows - 1 - from_end;
    if (m < count) systems.at(first + m, column) = next = x[m] + weight[m] * next;
  });
}

}  // namespace

template <class Value>
void condense(Gpu& gpu, const Tridiagonals<Value>& systems, Segment<Value>* condensed) {
  for_each(gpu, Index{systems.segments} * systems.columns, CondenseColumn<Value>{systems, condensed});
}

template <class Value>
void solve_segments(Gpu& gpu, const Tridiagonals<Value>& systems, const Neighbours<Value>* neighbours) {
  const int depth = ceil_div(ceil_div(systems.row_count, systems.segments), thread_rows);
  const BlockShape shape{block_threads / depth / 4 * 4, depth};
  const Index blocks = Index{systems.segments} * ceil_div(systems.columns, shape.width);
  launch(gpu, solve_in_registers<Value>, {blocks, shape.width * shape.depth}, systems, neighbours, shape);
}

using Backend = Gpu;
#include "kernels/tridiagonal_instances.inc"

}  // namespace halocline
