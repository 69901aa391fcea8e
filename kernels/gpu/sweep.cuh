// The GPU's stencil sweep: a block marches a tile through z, holding the flow in shared memory.
#pragma once

#include "kernels/flow/sweep.hpp"
#include "kernels/gpu/loops.cuh"
#include "kernels/gpu/tile.cuh"

namespace halocline {

template <class Tile, class Real, class Op>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    sweep_tiles(const FlowView<Real> flow, const Op op, const Tasks tasks, typename Op::Totals* partials) {
  extern __shared__ double shared[];
  __shared__ TileConstants<Real, Tile> constants;
  Real* const ring = reinterpret_cast<Real*>(shared);
  const GridView<Real>& grid = flow.grid;
  const int2 own_cell = Tile::own_cell(threadIdx.x);
  const int tiles_x = ceil_div(grid.axis[X].cells, Tile::width);
  typename Op::Totals totals;

  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const Range planes = tasks.planes_of(task);
    const int tile = tasks.tile_of(task);
    const Cell corner{tile % tiles_x * Tile::width, tile / tiles_x * Tile::height, planes.begin};
    const Cell first{corner[X] + own_cell.x, corner[Y] + own_cell.y, planes.begin};
    const bool inside = first[X] < grid.axis[X].cells && first[Y] < grid.axis[Y].cells;
    constants.load(flow, corner);
    TileLoader<Real, Tile, false> own(grid, corner);
    TileLoader<Real, Tile, true> rim(grid, corner);
    Prefetcher<Real, Tile, Op> prefetcher(flow, op, corner);
    __syncthreads();

    // Planes count from the corner.
    const auto load = [&](int k) {
      const Level<Real, Op::fields> level = constants.level[k + 1];
      own.load(constants, level);
      rim.load(constants, level);
    };
    const auto store = [&](int k) {
      own.store(constants, k, ring + Tile::plane(k));
      rim.store(constants, k, ring + Tile::plane(k));
      own.apply_walls(flow, corner, k, ring + Tile::plane(k));
      rim.apply_walls(flow, corner, k, ring + Tile::plane(k));
    };

    load(-1);
    Index offset = grid.offset(first);
#pragma unroll 1
    for (int k = -2; k < planes.size(); ++k) {
      store(k + 1);
      decltype(op.load(offset)) loaded{};
      if (inside && k >= 0) loaded = op.load(offset);
      // These loads fly while this plane is computed.
      if (k + 1 < planes.size()) load(k + 2);
      if (k < 0) continue;
      if (k + 2 < planes.size()) prefetcher.advance(grid.plane_size());
      __syncthreads();
      if (inside) {
        const Real* at = ring + Tile::slot(own_cell);
        const Neighbourhood<Real> u{{at + Tile::plane(k - 1), at + Tile::plane(k), at + Tile::plane(k + 1)},
                                    Tile::rim_rows * Tile::pitch,
                                    Tile::size};
        totals.add(op(u, constants.spacings(own_cell, k), constants.uniforms, offset, loaded));
      }
      offset += grid.plane_size();
    }
    __syncthreads();
  }
  leave_partial<Tile::threads>(totals, partials);
}

template <class Tile, class Real>
int tiles_of_plane(const GridView<Real>& grid) {
  return ceil_div(grid.axis[X].cells, Tile::width) * ceil_div(grid.axis[Y].cells, Tile::height);
}

template <class Tile, class Real, class Op>
void sweep_with(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals) {
  const Tasks tasks(tiles_of_plane<Tile>(flow.grid), planes, max_run, Tile::resident_blocks);
  launch_tallying(gpu, sweep_tiles<Tile, Real, Op>, {tasks.count(), Tile::threads, Tile::bytes}, totals, flow, op,
                  tasks);
}

template <class Real, class Op>
void sweep(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals) {
  if (flow.grid.is_flat()) return sweep_with<Tile<Real, Op::fields, 128, 1>>(gpu, flow, op, planes, totals);
  if constexpr (Op::fields > 3) {
    // In double, three small blocks fit where two of the usual would spill registers.
    sweep_with<Tile<Real, Op::fields, sizeof(Real) == 8 ? 32 : 64, 4>>(gpu, flow, op, planes, totals);
  } else {
    using Wide = Tile<Real, Op::fields, 64, 4>;
    using Narrow = Tile<Real, Op::fields, 32, 8>;
    // A tile takes as long however little of it is inside, and a narrow one a little longer.
    const bool is_narrow = 1.06 * tiles_of_plane<Narrow>(flow.grid) < tiles_of_plane<Wide>(flow.grid);
    (is_narrow ? sweep_with<Narrow, Real, Op> : sweep_with<Wide, Real, Op>)(gpu, flow, op, planes, totals);
  }
}

}  // namespace halocline
