// The GPU's sweep of conduction. A block marches a tile through z. Each thread keeps a few cells of consecutive rows in
// registers, and finds their other neighbours in shared memory.
#pragma once

#include "kernels/gpu/loops.cuh"
#include "kernels/heat/conduct.hpp"

namespace halocline {

template <int Width, int Bands, int Rows>
struct ConductionTile {
  static constexpr int width = Width;
  static constexpr int rows = Rows;  // of a thread
  static constexpr int height = Bands * Rows;
  static constexpr int threads = Width * Bands;
  static constexpr int rim_rows = height == 1 ? 0 : 1;
  static constexpr int rim_cells = 2 * (rim_rows * Width + height);
  static constexpr int pitch = Width + 2;
  static constexpr int size = pitch * (height + 2 * rim_rows);
  static constexpr int resident_blocks = (height == 1 ? 1024 : 512) / threads;
  static_assert(rim_cells <= threads, "a thread loads one cell of the rim at most");

  /// The rows below and above first, so that their loads coalesce; then the two sides.
  __device__ static int2 rim_cell(int n) {
    if (n < 2 * rim_rows * Width) return {n % Width, n < Width ? -1 : height};
    n -= 2 * rim_rows * Width;
    return {n % 2 == 0 ? -1 : Width, n / 2};
  }

  __device__ static int slot(int2 cell) { return (cell.y + rim_rows) * pitch + cell.x + 1; }
};

/// A line of cells along z. One that overhangs the grid is the first ghost.
struct Pillar {
  int i;
  int j;
  int offset;
  bool is_cut_off;

  Pillar() = default;
  __device__ Pillar(const Conductor& body, int2 corner, int2 cell)
      : i(min(corner.x + cell.x, body.grid.axis[X].cells)),
        j(min(corner.y + cell.y, body.grid.axis[Y].cells)),
        offset(body.grid.axis[Y].source(j) * body.grid.axis[X].cells + body.grid.axis[X].source(i)),
        is_cut_off(body.is_cut_off(X, i) || body.is_cut_off(Y, j)) {}
};

/// Out of line, because few cells come here and it would cost all of them registers.
template <class Real>
__device__ __noinline__ WallHeat<Real> exposed_heat(const Conductor& body, Cell cell, double resistivity, Real value) {
  return body.wall_heat<Real>(cell, resistivity, value);
}

template <class Tile, class Medium, class Op>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    conduct_tiles(const __grid_constant__ Conductor body, const typename Op::Stored* field, const Op op,
                  const Tasks tasks, typename Op::Totals* partials) {
  using Real = typename Op::Real;
  using Stored = typename Op::Stored;
  using Stuff = typename Medium::Stuff;
  constexpr int rows = Tile::rows;
  struct Sample {
    Stored value;
    Stuff stuff;
  };

  // Two planes, so that one barrier a plane is enough.
  __shared__ Stored values[2][Tile::size];
  __shared__ Stuff stuffs[2][Tile::size];
  __shared__ typename Medium::Tables tables;
  tables.load(body, threadIdx.x, Tile::threads);
  const Medium medium(body, tables);
  const GridView<double>& grid = body.grid;
  const auto inertia = static_cast<Real>(body.inertia != nullptr ? *body.inertia : 0);
  const int tiles_x = ceil_div(grid.axis[X].cells, Tile::width);
  const int2 first = make_int2(threadIdx.x % Tile::width, threadIdx.x / Tile::width * rows);
  const bool has_rim = threadIdx.x < Tile::rim_cells;
  const int2 rim_cell = Tile::rim_cell(has_rim ? threadIdx.x : 0);
  typename Op::Totals totals;

  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const Range planes = tasks.planes_of(task);
    const int2 corner{tasks.tile_of(task) % tiles_x * Tile::width, tasks.tile_of(task) / tiles_x * Tile::height};
    const Pillar rim_pillar(body, corner, rim_cell);
    Pillar pillar[rows];
    bool is_inside[rows];
    bool is_exposed[rows];
    unrolled<rows>([&](auto r) {
      pillar[r] = {body, corner, {first.x, first.y + r}};
      is_inside[r] = pillar[r].i < grid.axis[X].cells && pillar[r].j < grid.axis[Y].cells;
      is_exposed[r] = body.is_exposed(X, pillar[r].i) || body.is_exposed(Y, pillar[r].j);
    });
    const auto load = [&](const Pillar& at, int k) {
      const Index offset = grid.plane_offset(grid.axis[Z].source(k)) + at.offset;
      Sample sample{read_only(field + offset), medium.insulator()};
      if (!at.is_cut_off && !grid.axis[Z].is_past_wall(k)) sample.stuff = medium.stuff(offset);
      return sample;
    };
    const auto cell_of = [&](int r, int k) { return Cell{pillar[0].i, pillar[r].j, k}; };

    Sample below[rows];
    Sample here[rows];
    Sample above[rows];
    Real down[rows];
    decltype(op.load(0)) loaded[rows];
    Sample rim = load(rim_pillar, planes.begin);
    unrolled<rows>([&](auto r) {
      below[r] = load(pillar[r], planes.begin - 1);
      here[r] = load(pillar[r], planes.begin);
      above[r] = load(pillar[r], planes.begin + 1);
      loaded[r] = op.load(grid.plane_offset(planes.begin) + pillar[r].offset);
    });
    __syncthreads();
    unrolled<rows>(
        [&](auto r) { down[r] = medium.conductance(Z, cell_of(r, planes.begin - 1), below[r].stuff, here[r].stuff); });

#pragma unroll 1
    for (int k = planes.begin; k < planes.end; ++k) {
      const auto share = [&](int slot, Sample sample) {
        values[k & 1][slot] = sample.value;
        stuffs[k & 1][slot] = sample.stuff;
      };
      const auto shared = [&](int x, int y) {
        const int slot = Tile::slot({first.x + x, first.y + y * Tile::rim_rows});
        return Sample{values[k & 1][slot], stuffs[k & 1][slot]};
      };
      unrolled<rows>([&](auto r) { share(Tile::slot({first.x, first.y + r}), here[r]); });
      if (has_rim) share(Tile::slot(rim_cell), rim);

      // These loads fly while this plane is computed.
      Sample next[rows]{};
      decltype(op.load(0)) next_loaded[rows]{};
      if (k + 1 < planes.end) {
        unrolled<rows>([&](auto r) {
          next[r] = load(pillar[r], k + 2);
          next_loaded[r] = op.load(grid.plane_offset(k + 1) + pillar[r].offset);
        });
        if (has_rim) rim = load(rim_pillar, k + 1);
      }
      __syncthreads();

      const auto across_rows = [&](int r, int step, Sample lower, Sample upper) -> Real {
        if (Tile::rim_rows == 0) return 0;
        return medium.conductance(Y, stepped(cell_of(r, k), Y, step), lower.stuff, upper.stuff);
      };
      const bool is_plane_exposed = body.is_exposed(Z, k);
      Sample south = shared(0, -1);
      Real from_south = across_rows(0, -1, south, here[0]);
      unrolled<rows>([&](auto r) {
        const Cell cell = cell_of(r, k);
        const Sample own = here[r];
        const Sample west = shared(-1, r);
        const Sample east = shared(1, r);
        const Sample north = r + 1 < rows ? here[(r + 1) % rows] : shared(0, rows);
        const Sides<Real> conductances{medium.conductance(X, stepped(cell, X, -1), west.stuff, own.stuff),
                                       medium.conductance(X, cell, own.stuff, east.stuff),
                                       from_south,
                                       across_rows(r, 0, own, north),
                                       down[r],
                                       medium.conductance(Z, cell, own.stuff, above[r].stuff)};
        if (is_inside[r]) {
          const Index at = grid.plane_offset(k) + pillar[r].offset;
          const Sides<Real> neighbours{west.value,  east.value,     south.value,
                                       north.value, below[r].value, above[r].value};
          WallHeat<Real> walls;
          if (is_exposed[r] || is_plane_exposed) {
            walls = exposed_heat<Real>(body, cell, medium.resistivity(own.stuff), own.value);
          }
          Bulk<Real> bulk{};
          if (Op::is_driven || body.inertia != nullptr) bulk = Bulk<Real>::of(body, medium, cell, at, own.stuff);
          totals.add(
              op(cell_heat<Real>(at, own.value, neighbours, conductances, walls, bulk, medium.volume(cell), inertia),
                 loaded[r]));
        }
        south = own;
        from_south = conductances[3];
        down[r] = conductances[5];
      });
      unrolled<rows>([&](auto r) {
        below[r] = here[r];
        here[r] = above[r];
        above[r] = next[r];
        loaded[r] = next_loaded[r];
      });
    }
  }
  leave_partial<Tile::threads>(totals, partials);
}

template <class Op>
void conduct(Gpu& gpu, const Conductor& body, const typename Op::Stored* field, const Op& op, Range planes,
             typename Op::Totals* totals) {
  const auto conduct_with = [&]<class Tile, class Medium> {
    constexpr int longest_run = 64;
    const auto& axis = body.grid.axis;
    const Tasks tasks(ceil_div(axis[X].cells, Tile::width) * ceil_div(axis[Y].cells, Tile::height), planes, longest_run,
                      Tile::resident_blocks);
    launch_tallying(gpu, conduct_tiles<Tile, Medium, Op>, {tasks.count(), Tile::threads}, totals, body, field, op,
                    tasks);
  };
  using Paired = PairedMedium<typename Op::Real>;
  using Graded = GradedMedium<typename Op::Real>;
  using Flat = ConductionTile<128, 1, 1>;
  const bool is_paired = body.resistivities == nullptr;
  if (body.grid.axis[Y].cells == 1) {
    return is_paired ? conduct_with.template operator()<Flat, Paired>()
                     : conduct_with.template operator()<Flat, Graded>();
  }
  is_paired ? conduct_with.template operator()<ConductionTile<64, 4, 4>, Paired>()
            : conduct_with.template operator()<ConductionTile<64, 4, 2>, Graded>();
}

}  // namespace halocline
