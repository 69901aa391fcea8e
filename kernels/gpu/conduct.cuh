// The GPU's sweep of conduction. A block marches a tile through z. Each thread keeps a few cells of consecutive rows in
// registers, and finds their other neighbours in shared memory.
#pragma once

#include "kernels/gpu/loops.cuh"
#include "kernels/gpu/rimmed_tile.cuh"
#include "kernels/heat/conduct.hpp"

namespace halocline {

template <int Width, int Bands, int Rows, int Blocks>
struct ConductionTile : RimmedTile<Width, Bands * Rows, false> {
  static constexpr int rows = Rows;  // of a thread
  static constexpr int threads = Width * Bands;
  static constexpr int resident_blocks = Blocks;  // on one multiprocessor
  static_assert(ConductionTile::rim_cells <= threads, "a thread loads one cell of the rim at most");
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
  static constexpr int rows = Tile::rows;
  static constexpr int planes_ahead = 3;  // of the one that is computed, on their way to the L2 cache
  static constexpr bool is_graded = std::is_same_v<Stuff, double>;

  struct Sample {
    Value value;
    Stuff stuff;
  };

  struct Loaded {
    decltype(std::declval<Op>().load(0)) of_op;
    int phase;  // where the stuff is not that
  };

 public:
  using Plane = SharedPlane<Tile, Value, Stuff>;

  __device__ March(const Conductor& body, const Medium& medium, const Value* field, const Op& op, int2 corner)
      : body_(body), medium_(medium), field_(field), op_(op), rim_pillar_(body, corner, rim_cell()) {
    unrolled<rows>([&](auto r) {
      pillars_[r] = {body, corner, {first_cell().x, first_cell().y + r}};
      if (threadIdx.x % rows == r) prefetched_ = pillars_[r].offset;
    });
    const int i = pillars_[0].i;
    if (body.is_exposed(X, i)) x_wall_ = i == 0 ? 0 : 1;
    at_south_wall_ = body.is_exposed(Y, pillars_[0].j) && pillars_[0].j == 0;
    at_north_wall_ = body.is_exposed(Y, pillars_[rows - 1].j) && body.touches({Y, 1}, pillars_[rows - 1].j);
    const bool has_odd_walls = body.has_varying_walls || body.grid.axis[X].cells == 1;
    const bool is_special =
        !is_inside(rows - 1) || (has_odd_walls && (x_wall_ >= 0 || at_south_wall_ || at_north_wall_));
    is_special_ = __any_sync(~0U, is_special && is_inside(0));
  }

  /// By all threads.
  __device__ void run(Range planes, Plane (&shared)[2], typename Op::Totals& totals) {
    Sample below[rows];
    load(planes.begin - 1, below);
    load(planes.begin, here_);
    load_rim(planes.begin);
    __syncthreads();
    unrolled<rows>([&](auto r) {
      down_[r] = face_of(r, planes.begin, {Z, 0}, here_[r], below[r]);
      if (body_.grid.axis[Z].is_below_wall(planes.begin - 1)) down_[r].conductance = 0;
    });

#pragma unroll 1
    for (int k = planes.begin; k < planes.end; ++k) {
      Plane& plane = shared[k & 1];
      load(k + 1, above_);
      load_for_op(k);
      share(plane);
      load_rim(min(k + 1, planes.end - 1));
      if (k + planes_ahead <= planes.end) prefetch_plane(k + planes_ahead);
      __syncthreads();
      if (is_special_ || body_.touches({Z, 0}, k) || body_.touches({Z, 1}, k)) {
        compute<true, true>(k, plane, totals);
      } else if (is_inside(0)) {
        Op::is_driven && !medium_.is_plain() ? compute<false, true>(k, plane, totals)
                                             : compute<false, false>(k, plane, totals);
      }
      unrolled<rows>([&](auto r) { here_[r] = above_[r]; });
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

  __device__ bool has_bulk() const { return Op::is_driven || body_.inertia != nullptr; }
  __device__ Cell cell_of(int r, int k) const { return {pillars_[0].i, pillars_[r].j, k}; }
  __device__ bool is_inside(int r) const {
    return pillars_[0].i < body_.grid.axis[X].cells && pillars_[r].j < body_.grid.axis[Y].cells;
  }

  __device__ void load(int k, Sample (&samples)[rows]) const {
    const Index start = body_.grid.plane_offset(body_.grid.axis[Z].source(k));
    const Value* const values = opaque(field_ + start);
    const auto* const stuffs = opaque(medium_.field() + start);
    unrolled<rows>(
        [&](auto r) { samples[r] = {read_only(values + pillars_[r].offset), read_only(stuffs + pillars_[r].offset)}; });
  }

  __device__ void load_for_op(int k) {
    unrolled<rows>([&](auto r) {
      const Index at = body_.grid.plane_offset(k) + pillars_[r].offset;
      loaded_[r] = {op_.load(at), is_graded && has_bulk() ? read_only(body_.phase + at) : 0};
    });
  }

  __device__ void load_rim(int k) {
    const Index at = body_.grid.plane_offset(k) + rim_pillar_.offset;
    if (has_rim()) rim_ = {read_only(field_ + at), read_only(medium_.field() + at)};
  }

  /// Loads that registers could hold would hide too little of the latency. Each thread starts one of its rows toward
  /// the L2 cache.
  __device__ void prefetch_plane(int k) const {
    const Index at = body_.grid.plane_offset(k) + prefetched_;
    prefetch(field_ + at);
    prefetch(medium_.field() + at);
    // These are read a plane later.
    const Index before = at - body_.grid.plane_size();
    op_.prefetch(before);
    if (!has_bulk()) return;
    if (is_graded) prefetch(body_.phase + before);
    if (body_.capacities != nullptr) prefetch(body_.capacities + before);
    if (Op::is_driven && body_.source_fields != nullptr) prefetch(body_.source_fields + before);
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

  /// Most warps have whole threads inside the grid and plain walls at most, and take a path with no branch.
  template <bool Special, bool Fields>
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
        if (!Special) {
          if (x_wall_ >= 0) walls = medium_.wall(X, x_wall_, cell, own.stuff, own.value);
          if (r == 0 && at_south_wall_) walls.add(medium_.wall(Y, 0, cell, own.stuff, own.value));
          if (r == rows - 1 && at_north_wall_) walls.add(medium_.wall(Y, 1, cell, own.stuff, own.value));
        } else if (x_wall_ >= 0 || body_.is_exposed(Y, cell[Y]) || body_.is_exposed(Z, k)) {
          walls = medium_.walls(cell, at, own.stuff, own.value);
        }
        Bulk<Real> bulk{};
        if (has_bulk()) {
          bulk = medium_.template bulk<Fields>(cell, at, is_graded ? loaded_[r].phase : static_cast<int>(own.stuff));
        }
        const Sides<Real> rises{west.rise, east.rise, south.rise, north.rise, down_[r].rise, up.rise};
        const Sides<Real> conductances{west.conductance,  east.conductance,     south.conductance,
                                       north.conductance, down_[r].conductance, up.conductance};
        totals.add(op_(cell_heat<Real>(at, own.value, rises, conductances, walls, bulk), loaded_[r].of_op));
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
  unsigned prefetched_;
  int x_wall_ = -1;  // the end that the thread touches, if any
  bool at_south_wall_;
  bool at_north_wall_;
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
  is_paired ? conduct_with.template operator()<ConductionTile<32, 4, 4, 4>, Paired>()
            : conduct_with.template operator()<ConductionTile<32, 4, 2, 4>, Graded>();
}

}  // namespace halocline
