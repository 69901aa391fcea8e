// A tile of the flow in shared memory, and how it is filled.
#pragma once

#include "kernels/flow/flow_view.hpp"
#include "kernels/gpu/loops.cuh"
#include "kernels/gpu/rimmed_tile.cuh"

namespace halocline {

/// One cell for each thread.
template <class Real, int Fields, int Width, int Height>
struct Tile : RimmedTile<Width, Height, true> {
  using RimmedTile<Width, Height, true>::size, RimmedTile<Width, Height, true>::rim_cells;
  static constexpr int fields = Fields;
  static constexpr int threads = Width * Height;
  /// Of one multiprocessor. It leaves each thread the registers that a stage needs.
  static constexpr int resident_blocks = (Fields > 3 ? 384 : 512) * (sizeof(Real) == 4 ? 3 : 2) / 2 / threads;
  /// The stencil spans three planes. A fourth can be filled while they are read, so one barrier a plane is enough.
  static constexpr int ring = 4;
  static constexpr std::size_t bytes = sizeof(Real) * ring * Fields * size;
  static_assert(rim_cells <= threads, "a thread loads one cell of the rim at most");

  __device__ static int2 own_cell(unsigned thread) { return make_int2(thread % Width, thread / Width); }

  /// A tile may overhang the grid; cells past the first ghost repeat it.
  __device__ static Cell in_grid(const GridView<Real>& grid, Cell corner, int2 cell) {
    return {min(corner[X] + cell.x, grid.axis[X].cells), min(corner[Y] + cell.y, grid.axis[Y].cells), corner[Z]};
  }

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
      // One plane past those that are loaded while the corner's is computed.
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

}  // namespace halocline
