// The GPU's stencil sweep: a block marches a tile through z, holding the flow in shared memory.
#pragma once

#include "kernels/gpu/loops.cuh"

namespace halocline {

/// Width x Height cells, one a thread, inside a rim of one cell. A tile of one row is flat and has no rim in y.
template <class Real, int Fields, int Width, int Height>
struct Tile {
  static constexpr int fields = Fields;
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int threads = Width * Height;
  /// Of one multiprocessor. It leaves each thread the registers that a stage needs.
  static constexpr int resident_threads = (Fields > 3 ? 384 : 512) * (sizeof(Real) == 4 ? 3 : 2) / 2;
  static constexpr int rim_rows = Height == 1 ? 0 : 1;
  static constexpr int pitch = Width + 2;
  static constexpr int size = pitch * (Height + 2 * rim_rows);
  static constexpr int rim_cells = size - threads;
  /// The stencil spans three planes. A fourth can be filled while they are read, so one barrier a plane is enough.
  static constexpr int ring = 4;
  static constexpr std::size_t bytes = sizeof(Real) * ring * Fields * size;
  static_assert(rim_cells <= threads, "a thread loads one cell of the rim at most");

  __device__ static int2 own_cell(unsigned thread) { return make_int2(thread % Width, thread / Width); }

  /// The rows below and above first, so that their loads coalesce; then the two sides.
  __device__ static int2 rim_cell(int n) {
    if (n < 2 * rim_rows * Width) return {n % Width, n < Width ? -1 : Height};
    n -= 2 * rim_rows * Width;
    return {n % 2 == 0 ? -1 : Width, n / 2 - rim_rows};
  }

  /// A tile may overhang the grid; cells past the first ghost repeat it.
  __device__ static Cell in_grid(const GridView<Real>& grid, Cell corner, int2 cell) {
    return {min(corner[X] + cell.x, grid.axis[X].cells), min(corner[Y] + cell.y, grid.axis[Y].cells), corner[Z]};
  }

  __device__ static int slot(int2 cell) { return (cell.y + rim_rows) * pitch + cell.x + 1; }
  __device__ static int plane(int k) { return (k & (ring - 1)) * Fields * size; }
};

/// The most planes that a block marches through.
inline constexpr int max_run = 32;

/// The small values that a block needs on every plane. They are in shared memory, because a load from global memory
/// would queue behind those of the next plane, even where it hits the cache.
template <class Real, class Tile>
struct TileConstants {
  alignas(16) Spacing<Real> x[Tile::width + 2];
  alignas(16) Spacing<Real> y[Tile::height + 2];
  alignas(16) Spacing<Real> z[max_run + 2];
  Level<Real, Tile::fields> level[max_run + 2];
  Column column[Tile::size];  // by the number of the cell
  alignas(16) Uniforms<Real> uniforms;

  /// By all threads, before a barrier.
  __device__ void load(const FlowView<Real>& flow, Cell corner) {
    const auto tabulate = [&](Spacing<Real>* table, int count, int d) {
      const AxisView<Real>& axis = flow.grid.axis[d];
      for (int n = threadIdx.x; n < count + 2; n += Tile::threads) {
        table[n] = axis.spacing(min(corner[d] - 1 + n, axis.cells));
      }
    };
    tabulate(x, Tile::width, X);
    tabulate(y, Tile::height, Y);
    tabulate(z, max_run, Z);
    if (threadIdx.x < max_run + 2) level[threadIdx.x] = flow.template level<Tile::fields>(corner[Z] - 1 + threadIdx.x);
    for (int n = threadIdx.x; n < Tile::size; n += Tile::threads) {
      const Cell cell =
          Tile::in_grid(flow.grid, corner, n < Tile::threads ? Tile::own_cell(n) : Tile::rim_cell(n - Tile::threads));
      column[n] = flow.column(cell[X], cell[Y]);
    }
    if (threadIdx.x == 0) uniforms = Uniforms<Real>(*flow.control);
  }

  /// `cell` and `plane` count from the corner.
  __device__ Spacings<Real> spacings(int2 cell, int plane) const {
    return {x[cell.x + 1], y[cell.y + 1], z[plane + 1]};
  }
};

/// Keeps the compiler from deriving values from this one ahead of a loop, and holding them all in registers.
__device__ __forceinline__ int opaque(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Brings a thread's own cell of the tile, or its cell of the rim, into shared memory, plane after plane.
template <class Real, class Tile, bool Rim>
class TileLoader {
 public:
  __device__ TileLoader(const GridView<Real>& grid, Cell corner)
      : at_side_wall_(grid.axis[X].is_wall_face(corner[X] + cell().x) ||
                      grid.axis[Y].is_wall_face(corner[Y] + cell().y)) {}

  __device__ void load(const TileConstants<Real, Tile>& constants, const Level<Real, Tile::fields>& level) {
    if (has_cell()) stored_.load(level, constants.column[(Rim ? Tile::threads : 0) + threadIdx.x]);
  }

  /// `plane` counts from the corner, and `ring` is its place in the ring.
  __device__ void store(const TileConstants<Real, Tile>& constants, int plane, Real* ring) const {
    if (!has_cell()) return;
    const int2 at = cell();
    const auto u = stored_.corrected(constants.spacings(at, plane), constants.uniforms.shift);
    unrolled<Tile::fields>([&](auto c) { ring[c * Tile::size + Tile::slot(at)] = u[c]; });
  }

  /// After `store`, when the registers of the loads are free.
  __device__ void apply_walls(const FlowView<Real>& flow, Cell corner, int plane, Real* ring) const {
    corner[Z] += plane;
    if (!has_cell() || !(at_side_wall_ || flow.grid.axis[Z].is_wall_face(corner[Z]))) return;
    const int2 at = cell();
    const Cell place = Tile::in_grid(flow.grid, corner, at);
    std::array<Real, Tile::fields> u;
    unrolled<Tile::fields>([&](auto c) { u[c] = ring[c * Tile::size + Tile::slot(at)]; });
    u = flow.has_tables ? flow.with_walls(u, place) : flow.template with_walls<false>(u, place);
    unrolled<Tile::fields>([&](auto c) { ring[c * Tile::size + Tile::slot(at)] = u[c]; });
  }

 private:
  __device__ static bool has_cell() { return !Rim || threadIdx.x < Tile::rim_cells; }
  __device__ static int2 cell() {
    const unsigned thread = opaque(threadIdx.x);
    return Rim ? Tile::rim_cell(thread) : Tile::own_cell(thread);
  }

  bool at_side_wall_;
  StoredCell<Real, Tile::fields> stored_;
};

/// Registers hold one plane in flight. This starts the next on its way to the L2 cache, each thread one piece of a row.
template <class Real, class Tile, class Op>
class Prefetcher {
  static constexpr int piece = 64 / sizeof(Real);
  static constexpr int row_pieces = Tile::width / piece;
  static constexpr int field_pieces = row_pieces * Tile::height;
  static constexpr int pieces = field_pieces * (Op::fields + 1 + Op::loaded_fields);
  static constexpr int rounds = ceil_div(pieces, Tile::threads);

 public:
  __device__ Prefetcher(const FlowView<Real>& flow, const Op& op, Cell corner) {
    unrolled<rounds>([&](auto round) {
      const int n = round * Tile::threads + threadIdx.x;
      const int field = n / field_pieces;
      // Each field's next plane but one, as seen from the corner's.
      const Real* start = flow.potential + flow.grid.plane_offset(4);
      unrolled<Op::fields>([&](auto c) {
        if (field == 1 + c) start = flow.stored[c] + flow.grid.plane_offset(3);
      });
      if constexpr (Op::loaded_fields > 0) {
        unrolled<Op::loaded_fields>([&](auto c) {
          if (field == 1 + Op::fields + c) start = op.loaded_field(c) + flow.grid.plane_offset(1);
        });
      }
      const int i = min(corner[X] + n % row_pieces * piece, flow.grid.axis[X].cells - 1);
      const int j = min(corner[Y] + n % field_pieces / row_pieces, flow.grid.axis[Y].cells - 1);
      next_[round] = start + flow.grid.offset({i, j, corner[Z]});
    });
  }

  __device__ void advance(int plane_size) {
    unrolled<rounds>([&](auto round) {
      if (round * Tile::threads + threadIdx.x < pieces) prefetch(next_[round]);
      next_[round] += plane_size;
    });
  }

 private:
  const Real* next_[rounds];
};

template <class Tile, class Real, class Op>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_threads / Tile::threads)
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

template <class Tile, class Real, class Op>
void sweep_with(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals) {
  const auto& axis = flow.grid.axis;
  const Tasks tasks(ceil_div(axis[X].cells, Tile::width) * ceil_div(axis[Y].cells, Tile::height), planes, max_run);
  launch_tallying(gpu, sweep_tiles<Tile, Real, Op>, {tasks.count(), Tile::threads, Tile::bytes}, totals, flow, op,
                  tasks);
}

template <class Real, class Op>
void sweep(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals) {
  if (flow.grid.is_flat()) return sweep_with<Tile<Real, Op::fields, 128, 1>>(gpu, flow, op, planes, totals);
  // With more fields in double, three small blocks fit where two of the usual would spill registers.
  constexpr int width = Op::fields > 3 && sizeof(Real) == 8 ? 32 : 64;
  sweep_with<Tile<Real, Op::fields, width, 4>>(gpu, flow, op, planes, totals);
}

}  // namespace halocline
