// The GPU's loops over items and cells, and what its kernels share.
#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "kernels/gpu/gpu.hpp"
#include "kernels/gpu/launch.cuh"
#include "kernels/sweep.hpp"

namespace halocline {

/// Merges the tallies of a block's threads, in a fixed order. Thread 0 gets the result.
template <int Threads, class Totals>
__device__ Totals merge_block(const Totals& mine) {
  using Reduce = cub::BlockReduce<Totals, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Reduce(mine, [](Totals a, const Totals& b) {
    a.add(b);
    return a;
  });
}

/// Ends a kernel that tallies: each block leaves one partial.
template <int Threads, class Totals>
__device__ void leave_partial(const Totals& mine, Totals* partials) {
  if constexpr (Totals::size > 0) {
    const Totals merged = merge_block<Threads>(mine);
    if (threadIdx.x == 0) partials[blockIdx.x] = merged;
  }
}

inline constexpr int partials_threads = 1024;

template <class Totals>
__global__ void __launch_bounds__(partials_threads) add_partials(const Totals* partials, int count, Totals* totals) {
  Totals mine;
#pragma unroll 4
  for (int n = threadIdx.x; n < count; n += partials_threads) mine.add(partials[n]);
  const Totals merged = merge_block<partials_threads>(mine);
  if (threadIdx.x == 0) totals->add(merged);
}

/// A slab cut into tasks for blocks: each is one tile of the plane, through a run of planes.
struct Tasks {
  static constexpr int enough = 1024;

  int tiles;
  Range planes;
  int run;

  /// A long run reloads fewer planes; a short one makes enough tasks to fill the GPU. The choice ignores the card,
  /// so that sums keep their order.
  Tasks(int tile_count, Range all_planes, int longest_run)
      : tiles(tile_count),
        planes(all_planes),
        run(static_cast<int>(std::clamp<Index>(Index{tiles} * planes.size() / enough, 4, longest_run))) {}

  HALOCLINE_HD int count() const { return tiles * ceil_div(planes.size(), run); }
  __device__ int tile_of(int task) const { return task % tiles; }
  __device__ Range planes_of(int task) const {
    const int first = planes.begin + task / tiles * run;
    return {first, min(first + run, planes.end)};
  }
};

/// Launches kernel(arguments..., tasks, partials), whose blocks stride over the tasks, and adds up its partials.
template <class Totals, class Kernel, class... Arguments>
void launch_tasks(Gpu& gpu, Kernel kernel, int threads, std::size_t shared_bytes, Tasks tasks, Totals* totals,
                  const Arguments&... arguments) {
  static_assert(sizeof(Totals) <= Gpu::max_partial_bytes);
  const int blocks = std::min(tasks.count(), Totals::size > 0 ? Gpu::max_partials : tasks.count());
  auto* partials = static_cast<Totals*>(gpu.partials());
  launch(gpu, kernel, {blocks, threads, shared_bytes}, arguments..., tasks, partials);
  if constexpr (Totals::size > 0) {
    if (totals != nullptr) launch(gpu, add_partials<Totals>, {1, partials_threads}, partials, blocks, totals);
  }
}

inline constexpr int cell_threads = 256;
inline constexpr int cell_run = 16;

template <bool UniformPlanes, class Op>
__global__ void __launch_bounds__(cell_threads, 2)
    visit_cells(const GridView grid, const Op op, const Tasks tasks, typename Op::Totals* partials) {
  typename Op::Totals totals;
  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const int place = tasks.tile_of(task) * cell_threads + threadIdx.x;
    if (place >= grid.plane_size()) continue;
    const int i = place % grid.axis[X].cells;
    const int j = place / grid.axis[X].cells;
    const Range planes = tasks.planes_of(task);
    Cell below{grid.axis[X].source(i - 1), grid.axis[Y].source(j - 1), grid.axis[Z].source(planes.begin - 1)};
#pragma unroll 4
    for (int k = planes.begin; k < planes.end; below[Z] = k++) {
      totals.add(op(grid, grid.spacings<UniformPlanes>({i, j, k}), {i, j, k}, below));
    }
  }
  leave_partial<cell_threads>(totals, partials);
}

template <class Op>
void for_each_cell(Gpu& gpu, const GridView& grid, const Op& op, typename Op::Totals* totals) {
  const Tasks tasks(ceil_div(grid.plane_size(), cell_threads), grid.planes(), cell_run);
  const auto kernel = grid.has_uniform_planes() ? visit_cells<true, Op> : visit_cells<false, Op>;
  launch_tasks(gpu, kernel, cell_threads, 0, tasks, totals, grid, op);
}

}  // namespace halocline
