// The GPU's loops over items and cells, and what its kernels share.
#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "kernels/gpu/gpu.hpp"
#include "kernels/gpu/launch.cuh"
#include "kernels/loops.hpp"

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

/// Launches kernel(arguments..., partials), whose blocks stride over `tasks`, and adds up its partials.
template <int MaxBlocks = 16384, class Totals, class Kernel, class... Arguments>
void launch_tallying(Gpu& gpu, Kernel kernel, LaunchShape tasks, Totals* totals, const Arguments&... arguments) {
  static_assert(MaxBlocks * sizeof(Totals) <= Gpu::partials_bytes);
  if (Totals::size > 0) tasks.blocks = std::min<Index>(tasks.blocks, MaxBlocks);
  auto* partials = static_cast<Totals*>(gpu.partials());
  launch(gpu, kernel, tasks, arguments..., partials);
  if constexpr (Totals::size > 0) {
    if (totals == nullptr || tasks.blocks == 0) return;
    launch(gpu, add_partials<Totals>, {1, partials_threads}, partials, static_cast<int>(tasks.blocks), totals);
  }
}

inline constexpr int item_threads = 128;

template <class Op>
__global__ void __launch_bounds__(item_threads)
    tally_items(Index count, const __grid_constant__ Op op, typename Op::Totals* partials) {
  typename Op::Totals totals;
  for (Index item = blockIdx.x * item_threads + threadIdx.x; item < count; item += gridDim.x * item_threads) {
    totals.add(op(item));
  }
  leave_partial<item_threads>(totals, partials);
}

template <class Op>
void for_each(Gpu& gpu, Index count, const Op& op, typename Op::Totals* totals) {
  launch_tallying(gpu, tally_items<Op>, {ceil_div(count, item_threads), item_threads}, totals, count, op);
}

/// A slab cut into tasks for blocks: each is one tile of the plane, through a run of planes.
struct Tasks {
  int tiles;
  Range planes;
  int run;

  /// A long run starts up less often; a short one may fill the last wave of blocks better. Starting a run takes as
  /// long as `start_up` planes.
  Tasks(int tile_count, Range all_planes, int longest_run, int blocks_per_multiprocessor, int start_up = 4)
      : tiles(tile_count), planes(all_planes), run(longest_run) {
    const auto duration = [&](int length) {
      const Index blocks = Index{tiles} * ceil_div(planes.size(), length);
      return ceil_div(blocks, nominal_multiprocessors * blocks_per_multiprocessor) * (start_up + length);
    };
    for (int length = longest_run - 1; length >= 4; --length) {
      if (duration(length) < duration(run)) run = length;
    }
  }

  HALOCLINE_HD int count() const { return tiles * ceil_div(planes.size(), run); }
  __device__ int tile_of(int task) const { return task % tiles; }
  __device__ Range planes_of(int task) const {
    const int first = planes.begin + task / tiles * run;
    return {first, min(first + run, planes.end)};
  }
};

inline constexpr int cell_threads = 256;
inline constexpr int cell_blocks = 2;  // on one multiprocessor
inline constexpr int cell_run = 16;

template <class Real, class Op>
__global__ void __launch_bounds__(cell_threads, cell_blocks)
    visit_cells(const GridView<Real> grid, const Op op, const Tasks tasks, typename Op::Totals* partials) {
  typename Op::Totals totals;
  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const int place = tasks.tile_of(task) * cell_threads + threadIdx.x;
    if (place >= grid.plane_size()) continue;
    const int i = place % grid.axis[X].cells;
    const int j = place / grid.axis[X].cells;
    const Range planes = tasks.planes_of(task);
    Cell below{grid.axis[X].source(i - 1), grid.axis[Y].source(j - 1), grid.axis[Z].source(planes.begin - 1)};
    Spacings<Real> h = grid.spacings({i, j, 0});
#pragma unroll(32 / sizeof(Real))
    for (int k = planes.begin; k < planes.end; below[Z] = k++) {
      const Cell above{grid.axis[X].source(i + 1), grid.axis[Y].source(j + 1), grid.axis[Z].source(k + 1)};
      h[Z] = grid.axis[Z].spacing(k);
      totals.add(op(grid, h, Site{{i, j, k}, below, above}));
    }
  }
  leave_partial<cell_threads>(totals, partials);
}

template <class Real, class Op>
void for_each_cell(Gpu& gpu, const GridView<Real>& grid, const Op& op, typename Op::Totals* totals) {
  const Tasks tasks(ceil_div(grid.plane_size(), cell_threads), grid.planes(), cell_run, cell_blocks);
  launch_tallying(gpu, visit_cells<Real, Op>, {tasks.count(), cell_threads}, totals, grid, op, tasks);
}

}  // namespace halocline
