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

/// The most planes that a block marches through.
inline constexpr int max_run = 32;

/// Of one multiprocessor. It leaves each thread the 128 registers that a stage needs.
inline constexpr int resident_threads = 512;

/// The small values that a block needs on every plane. They are in shared memory, because a load from global memory
/// would queue behind those of the next plane, even where it hits the cache.
template <class Tile, bool UniformPlanes>
struct TileConstants {
  alignas(16) Spacing x[Tile::width + 2];
  alignas(16) Spacing y[Tile::height + 2];
  alignas(16) Spacing z[max_run + 2];
  Vec3 shift;

  /// By all threads, before a barrier.
  __device__ void load(const VelocityView& velocity, Cell corner) {
    const auto tabulate = [&](Spacing* table, int count, int d) {
      const AxisView& axis = velocity.grid.axis[d];
      for (int n = threadIdx.x; n < count + 2; n += Tile::threads) {
        table[n] = axis.spacing(min(corner[d] - 1 + n, axis.cells));
      }
    };
    if constexpr (!UniformPlanes) tabulate(x, Tile::width, X), tabulate(y, Tile::height, Y);
    tabulate(z, max_run, Z);
    if (threadIdx.x == 0) shift = *velocity.shift;
  }

  /// `cell` and `plane` count from the corner.
  __device__ Spacings spacings(const GridView& grid, int2 cell, int plane) const {
    if constexpr (UniformPlanes) {
      return {grid.axis[X].uniform_spacing, grid.axis[Y].uniform_spacing, z[plane + 1]};
    } else {
      return {x[cell.x + 1], y[cell.y + 1], z[plane + 1]};
    }
  }
};

/// Brings one cell of the tile into shared memory, plane after plane.
template <class Tile>
class TileLoader {
 public:
  // A tile may overhang the grid; cells past the first ghost repeat it.
  __device__ TileLoader(const VelocityView& velocity, Cell corner, int2 cell)
      : cell_(cell),
        i_(min(corner[X] + cell.x, velocity.grid.axis[X].cells)),
        j_(min(corner[Y] + cell.y, velocity.grid.axis[Y].cells)),
        column_(velocity.column(i_, j_)),
        at_side_wall_(velocity.grid.axis[X].is_wall_face(i_) || velocity.grid.axis[Y].is_wall_face(j_)) {}

  __device__ void load(const VelocityView& velocity, Level level) { stored_ = velocity.load(column_, level); }

  template <class Constants>
  __device__ void store(const VelocityView& velocity, const Constants& constants, int first_plane, int k,
                        double* ring) const {
    Vec3 u = stored_.corrected(constants.spacings(velocity.grid, cell_, k - first_plane), constants.shift);
    if (at_side_wall_ || velocity.grid.axis[Z].is_wall_face(k)) u = velocity.with_walls(u, {i_, j_, k});
    unrolled<3>([&](auto c) { ring[Tile::plane(k) + c * Tile::size + Tile::slot(cell_)] = u[c]; });
  }

 private:
  int2 cell_;
  int i_;
  int j_;
  Column column_;
  bool at_side_wall_;
  StoredVelocity stored_;
};

template <class Tile, bool UniformPlanes, class Op>
__global__ void __launch_bounds__(Tile::threads, resident_threads / Tile::threads)
    sweep_tiles(const VelocityView velocity, const Op op, const Tasks tasks, typename Op::Totals* partials) {
  extern __shared__ double ring[];
  __shared__ TileConstants<Tile, UniformPlanes> constants;
  const GridView& grid = velocity.grid;
  const int2 own_cell = Tile::own_cell(threadIdx.x);
  const bool has_rim = threadIdx.x < Tile::rim_cells;
  const int tiles_x = ceil_div(grid.axis[X].cells, Tile::width);
  typename Op::Totals totals;

  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const Range planes = tasks.planes_of(task);
    const int tile = tasks.tile_of(task);
    const Cell corner{tile % tiles_x * Tile::width, tile / tiles_x * Tile::height, planes.begin};
    const int i = corner[X] + own_cell.x;
    const int j = corner[Y] + own_cell.y;
    const bool inside = i < grid.axis[X].cells && j < grid.axis[Y].cells;

    TileLoader<Tile> own(velocity, corner, own_cell);
    TileLoader<Tile> rim(velocity, corner, has_rim ? Tile::rim_cell(threadIdx.x) : own_cell);
    const auto load = [&](int k) {
      const Level level = velocity.level(k);
      own.load(velocity, level);
      if (has_rim) rim.load(velocity, level);
    };
    const auto store = [&](int k) {
      own.store(velocity, constants, planes.begin, k, ring);
      if (has_rim) rim.store(velocity, constants, planes.begin, k, ring);
    };

    load(planes.begin - 1);
    constants.load(velocity, corner);
    __syncthreads();
    store(planes.begin - 1);
    load(planes.begin);
    store(planes.begin);
    load(planes.begin + 1);
    Index offset = grid.offset({i, j, planes.begin});
    for (int k = planes.begin; k < planes.end; ++k, offset += grid.plane_size()) {
      store(k + 1);
      decltype(op.load(offset)) loaded{};
      if (inside) loaded = op.load(offset);
      // These loads fly while this plane is computed.
      if (k + 1 < planes.end) load(k + 2);
      // Registers hold one plane in flight. The planes after it wait in the L2 cache.
      if (inside && k + 1 < planes.end) op.anticipate(offset + grid.plane_size());
      if (inside && k + 2 < planes.end) {
        const Index ahead = offset + grid.plane_offset(3);
        unrolled<3>([&](auto c) { prefetch(velocity.predicted[c] + ahead); });
        prefetch(velocity.potential + ahead + grid.plane_size());
      }
      __syncthreads();
      if (inside) {
        const double* at = ring + Tile::slot(own_cell);
        const Neighbourhood u{{at + Tile::plane(k - 1), at + Tile::plane(k), at + Tile::plane(k + 1)},
                              Tile::rim_rows * Tile::pitch,
                              Tile::size};
        totals.add(op(u, constants.spacings(grid, own_cell, k - planes.begin), offset, loaded));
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
  launch_tasks(gpu, kernel, Tile::threads, Tile::bytes, Tasks(tiles, planes, max_run), totals, velocity, op);
}

template <class Op>
void sweep(Gpu& gpu, const VelocityView& velocity, const Op& op, Range planes, typename Op::Totals* totals) {
  if (velocity.grid.is_flat()) return sweep_with<Tile<128, 1>>(gpu, velocity, op, planes, totals);
  sweep_with<Tile<64, 4>>(gpu, velocity, op, planes, totals);
}

}  // namespace halocline
