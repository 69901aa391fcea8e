// The GPU's stencil sweep: a block marches a tile through z, holding the corrected velocity in shared memory.
#pragma once

#include "kernels/gpu/loops.cuh"

namespace halocline {

/// Width x Height cells, one a thread, inside a rim of one cell. A tile of one row is flat and has no rim in y.
template <int Width, int Height>
struct Tile {
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int threads = Width * Height;
  static constexpr int rim_rows = Height == 1 ? 0 : 1;
  static constexpr int pitch = Width + 2;
  static constexpr int size = pitch * (Height + 2 * rim_rows);
  static constexpr int rim_cells = size - threads;
  /// The stencil spans three planes. A fourth can be filled while they are read, so one barrier a plane is enough.
  static constexpr int ring = 4;
  static constexpr std::size_t bytes = sizeof(double) * ring * 3 * size;
  static_assert(rim_cells <= threads, "a thread loads one cell of the rim at most");

  __device__ static int2 own_cell(int thread) { return {thread % Width, thread / Width}; }

  /// The rows below and above first, so that their loads coalesce; then the two sides.
  __device__ static int2 rim_cell(int n) {
    if (n < 2 * rim_rows * Width) return {n % Width, n < Width ? -1 : Height};
    n -= 2 * rim_rows * Width;
    return {n % 2 == 0 ? -1 : Width, n / 2 - rim_rows};
  }

  __device__ static int slot(int2 cell) { return (cell.y + rim_rows) * pitch + cell.x + 1; }
  __device__ static int plane(int k) { return (k & (ring - 1)) * 3 * size; }
};

/// Brings one cell of the tile into shared memory, plane after plane.
template <class Tile, bool UniformPlanes>
class TileLoader {
 public:
  // A tile may overhang the grid; cells past the first ghost repeat it.
  __device__ TileLoader(const VelocityView& velocity, int2 corner, int2 cell)
      : i_(min(corner.x + cell.x, velocity.grid.axis[X].cells)),
        j_(min(corner.y + cell.y, velocity.grid.axis[Y].cells)),
        slot_(Tile::slot(cell)),
        column_(velocity.column(i_, j_)),
        at_side_wall_(velocity.grid.axis[X].is_wall_face(i_) || velocity.grid.axis[Y].is_wall_face(j_)) {}

  __device__ void load(const VelocityView& velocity, int k) { stored_ = velocity.load(column_, velocity.level(k)); }

  __device__ void store(const VelocityView& velocity, int k, double* shared) const {
    Vec3 u = velocity.corrected<UniformPlanes>(stored_, {i_, j_, k});
    if (at_side_wall_ || velocity.grid.axis[Z].is_wall_face(k)) u = velocity.with_walls(u, {i_, j_, k});
    unrolled<3>([&](auto c) { shared[Tile::plane(k) + c * Tile::size + slot_] = u[c]; });
  }

 private:
  int i_;
  int j_;
  int slot_;
  Column column_;
  bool at_side_wall_;
  StoredVelocity stored_;
};

template <class Tile, bool UniformPlanes, class Op>
__global__ void __launch_bounds__(Tile::threads, UniformPlanes ? T_BLOCKS : 512 / Tile::threads)
    sweep_tiles(const VelocityView velocity, const Op op, const Tasks tasks, typename Op::Totals* partials) {
  extern __shared__ double shared[];
  const GridView& grid = velocity.grid;
  const int2 own_cell = Tile::own_cell(threadIdx.x);
  const bool has_rim = threadIdx.x < Tile::rim_cells;
  const int tiles_x = ceil_div(grid.axis[X].cells, Tile::width);
  typename Op::Totals totals;

  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const int2 corner{tasks.tile_of(task) % tiles_x * Tile::width, tasks.tile_of(task) / tiles_x * Tile::height};
    const Range planes = tasks.planes_of(task);
    const int i = corner.x + own_cell.x;
    const int j = corner.y + own_cell.y;
    const bool inside = i < grid.axis[X].cells && j < grid.axis[Y].cells;

    TileLoader<Tile, UniformPlanes> own(velocity, corner, own_cell);
    TileLoader<Tile, UniformPlanes> rim(velocity, corner, has_rim ? Tile::rim_cell(threadIdx.x) : own_cell);
    const auto load = [&](int k) {
      own.load(velocity, k);
      if (has_rim) rim.load(velocity, k);
    };
    const auto store = [&](int k) {
      own.store(velocity, k, shared);
      if (has_rim) rim.store(velocity, k, shared);
    };

    load(planes.begin - 1);
    store(planes.begin - 1);
    load(planes.begin);
    store(planes.begin);
    load(planes.begin + 1);
    for (int k = planes.begin; k < planes.end; ++k) {
      store(k + 1);
      const Index offset = grid.offset({i, j, k});
      decltype(op.load(offset)) loaded{};
      if (inside) loaded = op.load(offset);
      // These loads fly while this plane is computed.
      if (k + 1 < planes.end) load(k + 2);
      __syncthreads();
      if (inside) {
        const double* at = shared + Tile::slot(own_cell);
        const Neighbourhood u{{at + Tile::plane(k - 1), at + Tile::plane(k), at + Tile::plane(k + 1)},
                              Tile::rim_rows * Tile::pitch,
                              Tile::size};
        totals.add(op(u, grid.spacings<UniformPlanes>({i, j, k}), offset, loaded));
      }
    }
    __syncthreads();
  }
  leave_partial<Tile::threads>(totals, partials);
}

template <class Tile, class Op>
void sweep_with(Gpu& gpu, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals) {
  const GridView& grid = velocity.grid;
  const int tiles = ceil_div(grid.axis[X].cells, Tile::width) * ceil_div(grid.axis[Y].cells, Tile::height);
  const auto kernel = grid.has_uniform_planes() ? sweep_tiles<Tile, true, Op> : sweep_tiles<Tile, false, Op>;
  launch_tasks(gpu, kernel, Tile::threads, Tile::bytes, Tasks(tiles, planes, T_RUN), totals, velocity, op);
}

template <class Op>
void sweep(Gpu& gpu, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals) {
#ifndef T_FAST
  if (velocity.grid.is_flat()) return sweep_with<Tile<128, 1>>(gpu, velocity, op, planes, totals);
#endif
  sweep_with<Tile<T_W, T_H>>(gpu, velocity, op, planes, totals);
}

}  // namespace halocline
