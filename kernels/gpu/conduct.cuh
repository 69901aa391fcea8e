// The GPU's sweep of conduction. A block marches a tile through z. Each thread keeps a few cells of consecutive rows in
// registers, and finds their other neighbours in shared memory.
#pragma once

#include "kernels/gpu/loops.cuh"
#include "kernels/heat/conduct.hpp"

namespace halocline {

template <int Width, int Bands, int Rows, int Blocks>
struct ConductionTile {
  static constexpr int width = Width;
  static constexpr int rows = Rows;  // of a thread
  static constexpr int height = Bands * Rows;
  static constexpr int threads = Width * Bands;
  static constexpr int rim_rows = height == 1 ? 0 : 1;
  static constexpr int rim_cells = 2 * (rim_rows * Width + height);
  static constexpr int pitch = Width + 2;
  static constexpr int size = pitch * (height + 2 * rim_rows);
  static constexpr int resident_blocks = Blocks;  // on one multiprocessor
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
  unsigned offset;
  bool is_cut_off;

  Pillar() = default;
  __device__ Pillar(const Conductor& body, int2 corner, int2 cell)
      : i(min(corner.x + cell.x, body.grid.axis[X].cells)),
        j(min(corner.y + cell.y, body.grid.axis[Y].cells)),
        offset(body.grid.axis[Y].source(j) * body.grid.axis[X].cells + body.grid.axis[X].source(i)),
        is_cut_off(body.is_cut_off(X, i) || body.is_cut_off(Y, j)) {}
};

/// One plane of a tile.
template <class Tile, class Value, class Stuff>
struct SharedPlane {
  Value values[Tile::size];
  Stuff stuffs[Tile::size];
};

/// One thread's march through the planes of a task.
template <class Tile, class Medium, class Op>
class March {
  using Real = typename Op::Real;
  using Value = typename Op::Stored;
  using Stuff = typename Medium::Stuff;
  using Loaded = decltype(std::declval<Op>().load(0));
  static constexpr int rows = Tile::rows;

  struct Sample {
    Value value;
    Stuff stuff;
  };

 public:
  using Plane = SharedPlane<Tile, Value, Stuff>;

  __device__ March(const Conductor& body, const Medium& medium, const Value* field, const Op& op, int2 corner)
      : body_(body), medium_(medium), field_(field), op_(op), rim_pillar_(body, corner, rim_cell()) {
    bool is_special = !medium.is_plain();
    unrolled<rows>([&](auto r) {
      pillars_[r] = {body, corner, {first_cell().x, first_cell().y + r}};
      is_special |= !is_inside(r) || is_exposed(r);
    });
    is_special_ = __any_sync(~0U, is_special);
  }

  /// By all threads.
  __device__ void run(Range planes, Plane (&shared)[2], typename Op::Totals& totals) {
    Sample below[rows];
    load(planes.begin - 1, below);
    load(planes.begin, here_);
    load(planes.begin + 1, above_);
    load_beside(planes.begin, loaded_);
    __syncthreads();
    unrolled<rows>([&](auto r) {
      down_[r] = face_of(r, planes.begin, {Z, 0}, here_[r], below[r]);
      if (body_.grid.axis[Z].is_below_wall(planes.begin - 1)) down_[r].conductance = 0;
    });

#pragma unroll 1
    for (int k = planes.begin; k < planes.end; ++k) {
      Plane& plane = shared[k & 1];
      share(plane);
      // These loads fly while this plane is computed.
      Sample next[rows];
      Loaded next_loaded[rows];
      load(min(k + 2, planes.end), next);
      load_beside(min(k + 1, planes.end - 1), next_loaded);
      __syncthreads();
      if (is_special_ || body_.touches({Z, 0}, k) || body_.touches({Z, 1}, k)) {
        compute<true>(k, plane, totals);
      } else {
        compute<false>(k, plane, totals);
      }
      unrolled<rows>([&](auto r) {
        here_[r] = above_[r];
        above_[r] = next[r];
        loaded_[r] = next_loaded[r];
      });
    }
  }

 private:
  /// One face of a cell.
  struct Side {
    Real conductance;
    Real rise;

    __device__ Side reversed() const { return {conductance, -rise}; }
  };

  __device__ static int2 first_cell() { return make_int2(threadIdx.x % Tile::width, threadIdx.x / Tile::width * rows); }
  __device__ static bool has_rim() { return threadIdx.x < Tile::rim_cells; }
  __device__ static int2 rim_cell() { return Tile::rim_cell(has_rim() ? threadIdx.x : 0); }

  __device__ Cell cell_of(int r, int k) const { return {pillars_[0].i, pillars_[r].j, k}; }
  __device__ bool is_inside(int r) const {
    return pillars_[0].i < body_.grid.axis[X].cells && pillars_[r].j < body_.grid.axis[Y].cells;
  }
  __device__ bool is_exposed(int r) const {
    return body_.is_exposed(X, pillars_[0].i) || body_.is_exposed(Y, pillars_[r].j);
  }

  __device__ void load(int k, Sample (&samples)[rows]) const {
    const Index start = body_.grid.plane_offset(body_.grid.axis[Z].source(k));
    const Value* const values = opaque(field_ + start);
    const auto* const stuffs = opaque(medium_.field() + start);
    unrolled<rows>([&](auto r) {
      samples[r] = {read_only(values + pillars_[r].offset), read_only(stuffs + pillars_[r].offset)};
    });
  }

  /// The rim, and what the operation loads.
  __device__ void load_beside(int k, Loaded (&loaded)[rows]) {
    const Index start = body_.grid.plane_offset(k);
    unrolled<rows>([&](auto r) { loaded[r] = op_.load(start + pillars_[r].offset); });
    if (has_rim())
      rim_ = {read_only(field_ + start + rim_pillar_.offset), read_only(medium_.field() + start + rim_pillar_.offset)};
  }

  __device__ void share(Plane& plane) {
    const auto put = [&](int slot, const Pillar& pillar, Sample& sample) {
      if (pillar.is_cut_off) sample.stuff = medium_.insulator();
      plane.values[slot] = sample.value;
      plane.stuffs[slot] = sample.stuff;
    };
    unrolled<rows>([&](auto r) { put(slot_ + r * Tile::pitch, pillars_[r], here_[r]); });
    if (has_rim()) put(rim_slot_, rim_pillar_, rim_);
  }

  __device__ Side face_of(int r, int k, Face face, Sample own, Sample other) const {
    if (face.axis == Y && Tile::rim_rows == 0) return {};
    return {medium_.conductance(face, cell_of(r, k), own.stuff, other.stuff),
            static_cast<Real>(other.value) - own.value};
  }

  /// Most warps are all inside the grid and away from its walls, and take a path with no branch.
  template <bool Special>
  __device__ void compute(int k, const Plane& plane, typename Op::Totals& totals) {
    const auto beside = [&](int x, int y) {
      const int slot = slot_ + y * Tile::rim_rows * Tile::pitch + x;
      return Sample{plane.values[slot], plane.stuffs[slot]};
    };
    const Index start = body_.grid.plane_offset(k);
    Side south = face_of(0, k, {Y, 0}, here_[0], beside(0, -1));
    unrolled<rows>([&](auto r) {
      const Sample own = here_[r];
      const Side west = face_of(r, k, {X, 0}, own, beside(-1, r));
      const Side east = face_of(r, k, {X, 1}, own, beside(1, r));
      const Side north = face_of(r, k, {Y, 1}, own, r + 1 < rows ? here_[(r + 1) % rows] : beside(0, rows));
      Side up = face_of(r, k, {Z, 1}, own, above_[r]);
      if (Special && body_.touches({Z, 1}, k)) up.conductance = 0;
      if (!Special || is_inside(r)) {
        const Cell cell = cell_of(r, k);
        const Index at = start + pillars_[r].offset;
        WallHeat<Real> walls;
        if (Special && (is_exposed(r) || body_.is_exposed(Z, k))) walls = medium_.walls(cell, at, own.stuff, own.value);
        Bulk<Real> bulk{};
        if (Op::is_driven || body_.inertia != nullptr) bulk = medium_.template bulk<Special>(cell, at, own.stuff);
        const Sides<Real> rises{west.rise, east.rise, south.rise, north.rise, down_[r].rise, up.rise};
        const Sides<Real> conductances{west.conductance,  east.conductance,     south.conductance,
                                       north.conductance, down_[r].conductance, up.conductance};
        totals.add(op_(cell_heat<Real>(at, own.value, rises, conductances, walls, bulk), loaded_[r]));
      }
      south = north.reversed();
      down_[r] = up.reversed();
    });
  }

  const Conductor& body_;
  const Medium& medium_;
  const Value* field_;
  const Op& op_;
  Pillar rim_pillar_;
  Pillar pillars_[rows];
  int slot_ = opaque(Tile::slot(first_cell()));
  int rim_slot_ = opaque(Tile::slot(rim_cell()));
  bool is_special_;
  Sample rim_{};
  Sample here_[rows];
  Sample above_[rows];
  Side down_[rows];
  Loaded loaded_[rows];
};

template <class Tile, class Medium, class Op>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    conduct_tiles(const __grid_constant__ Conductor body, const typename Op::Stored* field,
                  const __grid_constant__ Op op, const Tasks tasks, typename Op::Totals* partials) {
  using ThreadMarch = March<Tile, Medium, Op>;
  __shared__ typename ThreadMarch::Plane planes[2];  // two, so that one barrier a plane is enough
  __shared__ typename Medium::Tables tables;
  tables.load(body, threadIdx.x, Tile::threads);
  const Medium medium(body, tables);
  const int tiles_x = ceil_div(body.grid.axis[X].cells, Tile::width);
  typename Op::Totals totals;
  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    const int2 corner{tasks.tile_of(task) % tiles_x * Tile::width, tasks.tile_of(task) / tiles_x * Tile::height};
    ThreadMarch(body, medium, field, op, corner).run(tasks.planes_of(task), planes, totals);
  }
  leave_partial<Tile::threads>(totals, partials);
}

#ifndef PAIRED
#define PAIRED 64, 4, 4, 2
#endif
#ifndef GRADED
#define GRADED 64, 4, 2, 2
#endif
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
  using Flat = ConductionTile<128, 1, 1, 6>;
  const bool is_paired = body.resistivities == nullptr;
  if (body.grid.axis[Y].cells == 1) {
    return is_paired ? conduct_with.template operator()<Flat, Paired>()
                     : conduct_with.template operator()<Flat, Graded>();
  }
  is_paired ? conduct_with.template operator()<ConductionTile<PAIRED>, Paired>()
            : conduct_with.template operator()<ConductionTile<GRADED>, Graded>();
}

}  // namespace halocline
