// A block marches a tile through z, each step one plane behind the step before. The planes stay in registers: a warp
// spans 64 cells in x and trades them by shuffles, and only the edge rows of its band pass through shared memory.
#include <cuda_pipeline.h>

#include "kernels/gpu/loops.cuh"
#include "kernels/heat/constant_step.hpp"
#include "kernels/heat/tabulated_step.hpp"

namespace halocline {
namespace {

constexpr int lanes = 32;
constexpr int tile_width = 2 * lanes;

/// Every step spoils one more cell at each side of a tile, unless a wall is there. So tiles overlap.
struct Tiling {
  int cells;
  int size;
  int margin;
  bool wraps;

  HALOCLINE_HD int stride() const { return size - 2 * margin; }
  HALOCLINE_HD int count() const { return std::max(1, ceil_div(cells - (wraps ? 0 : 2 * margin), stride())); }
  /// The last tile ends at its wall, unless it is the first too.
  __device__ int origin(int tile) const {
    return wraps ? tile * stride() - margin : min(tile * stride(), max(cells - size, 0));
  }
  /// The cells that a tile writes.
  __device__ Range kept(int tile) const {
    const auto start = [&](int n) { return n == 0 ? 0 : n == count() ? cells : n * stride() + (wraps ? 0 : margin); };
    return {start(tile), start(tile + 1)};
  }
};

template <int Steps, int Rows, int Bands>
struct Shape {
  static constexpr int steps = Steps;
  static constexpr int rows = Rows;  // of a thread
  static constexpr int bands = Bands;
  static constexpr bool is_flat = Rows * Bands == 1;
};

/// Calls visit(row, column) for each of a thread's cells.
template <class Shape, class Visit>
__device__ void each_cell(Visit visit) {
  unrolled<2 * Shape::rows>([&](auto n) { visit(n / 2, n % 2); });
}

template <class Real, class Shape>
struct SharedPlanes {
  static constexpr int depth = 4;
  /// Lanes take every 32nd cell of a row in global memory, at any alignment, and two in a row here.
  using Band = Two<Real>[Shape::rows][lanes];

  /// Planes on their way in. One that has been taken carries a result out.
  Band ring[depth][Shape::bands];
  /// [parity of the plane][step][band][its first or last row][lane]
  Two<Real> edge_rows[2][Shape::is_flat ? 1 : Shape::steps][Shape::bands][2][lanes];

  __device__ Band& band(int k) { return ring[k & (depth - 1)][threadIdx.x / lanes]; }
  __device__ Real& spread(int k, int row, int half) {
    return reinterpret_cast<Real*>(band(k)[row])[half * lanes + threadIdx.x % lanes];
  }
};

/// The wall of one axis that a thread's cells may touch.
template <class Step>
struct NearWall {
  bool is_low;   // before its first cell
  bool is_high;  // after its last
  bool is_amid;  // of the tile, in a grid that is smaller
  typename Step::Wall wall;

  __device__ NearWall(const Step& step, int d, int first, int count, int tile_size)
      : is_low(!step.axis[d].wraps() && first == 0),
        is_high(!step.axis[d].wraps() && first + count == step.axis[d].cells && !is_low),
        is_amid(!step.axis[d].wraps() && step.axis[d].cells < tile_size),
        wall(step.walls[2 * d + (is_low ? 0 : 1)]) {}
};

/// What a thread holds of each step: the latest plane that the step reads, and its start on the plane below.
template <class Step, class Shape>
class Pipeline {
  using Real = typename Step::Real;
  static constexpr int rows = Shape::rows;
  using Unfinished = typename Step::Unfinished;

 public:
  /// `first` is the thread's first cell, in the first plane that it will take.
  __device__ Pipeline(const Step& step, SharedPlanes<Real, Shape>& shared, Cell first)
      : step_(step), shared_(shared), x_(first[X]), y_(first[Y]) {
    unrolled<2>([&](auto c) { stored_x_[c] = step.axis[X].distant_source(x_ + c); });
    unrolled<rows>([&](auto r) { stored_y_[r] = step.axis[Y].distant_source(y_ + r); });
    unrolled<Shape::steps>([&](auto s) { stored_z_[s] = step.axis[Z].distant_source(first[Z]); });
  }

  /// Takes plane k from the ring, and leaves in its place plane k - steps, that many steps later.
  __device__ void advance(int k) {
    const Ends& z = step_.axis[Z];
    const bool is_rare =
        x_wall_.is_amid || y_wall_.is_amid || z.is_below_wall(k - Shape::steps - 1) || z.is_above_wall(k);
    is_rare ? advance<true>(k) : advance<false>(k);
    unrolled<Shape::steps - 1>([&](auto n) { stored_z_[Shape::steps - 1 - n] = stored_z_[Shape::steps - 2 - n]; });
    stored_z_[0] = z.distant_source(k);
  }

 private:
  template <bool Rare>
  __device__ void advance(int k) {
    auto& band = shared_.band(k);
    Unfinished before[rows][2]{};
    unrolled<Shape::steps>([&](auto s) {
      Unfinished unfinished[rows][2];
      go_on<Rare>(s, k, unfinished);
      // The step before finishes straight into these registers, which this step has just done with.
      each_cell<Shape>([&](int r, int c) { begun_[s][r][c] = step_.begin(own_[s][r][c]); });
      if (Rare && step_.axis[Z].is_above_wall(k - s)) {
        each_cell<Shape>([&](int r, int c) { own_[s][r][c] = behind({Z, 1}, s, r, c); });
      } else {
        each_cell<Shape>([&](int r, int c) {
          own_[s][r][c] = s == 0 ? part(band[r][lane_], c) : step_.finish(before[r][c], own_[s == 0 ? 0 : s - 1][r][c]);
        });
      }
      each_cell<Shape>([&](int r, int c) { before[r][c] = unfinished[r][c]; });
      if constexpr (!Shape::is_flat) {
        shared_.edge_rows[k & 1][s][band_][0][lane_] = {own_[s][0][0], own_[s][0][1]};
        shared_.edge_rows[k & 1][s][band_][1][lane_] = {own_[s][rows - 1][0], own_[s][rows - 1][1]};
      }
    });
    each_cell<Shape>(
        [&](int r, int c) { part(band[r][lane_], c) = step_.finish(before[r][c], own_[Shape::steps - 1][r][c]); });
  }

  template <bool Rare>
  __device__ void go_on(int s, int k, Unfinished (&unfinished)[rows][2]) {
    Real sources[rows][2];
    step_.with_sources(s, stored_z_[s], [&](auto source_at) {
      each_cell<Shape>([&](int r, int c) { sources[r][c] = source_at(step_.point(Z, stored(s, r, c))); });
    });

    // The thread's cells inside a rim.
    Two<Real> south{};
    Two<Real> north{};
    Real west[rows];
    Real east[rows];
    const auto cell = [&](int r, int c) -> Real& {
      return r < 0 || r == rows ? part(r < 0 ? south : north, c) : c < 0 ? west[r] : c == 2 ? east[r] : own_[s][r][c];
    };
    if constexpr (!Shape::is_flat) {
      const auto& edges = shared_.edge_rows[~k & 1][s];
      south = edges[max(band_ - 1, 0)][1][lane_];
      north = edges[min(band_ + 1, Shape::bands - 1)][0][lane_];
    }
    unrolled<rows>([&](auto r) {
      west[r] = __shfl_up_sync(~0U, own_[s][r][1], 1);
      east[r] = __shfl_down_sync(~0U, own_[s][r][0], 1);
    });

    // Every thread reads its walls: a branch would keep the loads from starting early.
    unrolled<rows>([&](auto r) {
      const GhostCell<Real> ghost = x_wall_.wall.at(s, step_.point(X, stored(s, r, 0)));
      if (x_wall_.is_low) west[r] = ghost(cell(r, 0));
      if (x_wall_.is_high) east[r] = ghost(cell(r, 1));
    });
    unrolled<Shape::is_flat ? 0 : 2>([&](auto c) {
      const GhostCell<Real> ghost = y_wall_.wall.at(s, step_.point(Y, stored(s, 0, c)));
      if (y_wall_.is_low) cell(-1, c) = ghost(cell(0, c));
      if (y_wall_.is_high) cell(rows, c) = ghost(cell(rows - 1, c));
    });
    if (Rare && x_wall_.is_amid) {
      each_cell<Shape>([&](int r, int c) {
        if (x_ + c + 1 == step_.axis[X].cells) cell(r, c + 1) = behind({X, 1}, s, r, c);
      });
    }
    if (Rare && y_wall_.is_amid) {
      each_cell<Shape>([&](int r, int c) {
        if (y_ + r + 1 == step_.axis[Y].cells) cell(r + 1, c) = behind({Y, 1}, s, r, c);
      });
    }
    if (Rare && step_.axis[Z].is_below_wall(k - s - 2)) {
      each_cell<Shape>([&](int r, int c) { begun_[s][r][c] = step_.begin(behind({Z, 0}, s, r, c)); });
    }
    each_cell<Shape>([&](int r, int c) {
      const Cross<Real> cross{cell(r, c), cell(r, c - 1), cell(r, c + 1), cell(r - 1, c), cell(r + 1, c)};
      unfinished[r][c] = step_.go_on(s, stored(s, r, c), begun_[s][r][c], cross, sources[r][c]);
    });
  }

  __device__ Real behind(Face face, int s, int r, int c) const {
    return step_.walls[face.index()].at(s, step_.point(face.axis, stored(s, r, c)))(own_[s][r][c]);
  }

  /// In the plane that step s reads.
  __device__ Cell stored(int s, int r, int c) const { return {stored_x_[c], stored_y_[r], stored_z_[s]}; }
  __device__ static Real& part(Two<Real>& two, int c) { return c == 0 ? two.first : two.second; }

  const Step& step_;
  SharedPlanes<Real, Shape>& shared_;
  int x_;
  int y_;
  int lane_ = threadIdx.x % lanes;
  int band_ = threadIdx.x / lanes;
  int stored_x_[2];
  int stored_y_[rows];
  int stored_z_[Shape::steps];
  NearWall<Step> x_wall_{step_, X, x_, 2, tile_width};
  NearWall<Step> y_wall_{step_, Y, y_, rows, rows * Shape::bands};
  Real own_[Shape::steps][rows][2]{};
  Real begun_[Shape::steps][rows][2]{};
};

/// Returns the sum of what the thread has written.
template <class Step, class Shape, class Real>
__device__ double march(const Step& step, const Real* from, Real* to, Tiling along_x, Tiling along_y, Tasks tasks,
                        int task, SharedPlanes<Real, Shape>& shared) {
  const auto& axis = step.axis;
  const Range planes = tasks.planes_of(task);
  const int2 tile{tasks.tile_of(task) % along_x.count(), tasks.tile_of(task) / along_x.count()};
  const int lane = threadIdx.x % lanes;
  const int x = along_x.origin(tile.x);
  const int y = along_y.origin(tile.y) + Shape::rows * (threadIdx.x / lanes);
  const Index plane_size = Index{axis[X].cells} * axis[Y].cells;
  unsigned offsets[Shape::rows][2];
  unsigned kept = 0;
  unsigned prefetched = 0;  // one of them, so that the lanes cover all
  each_cell<Shape>([&](int r, int half) {
    const int i = x + half * lanes + lane;
    offsets[r][half] = axis[Y].distant_source(y + r) * axis[X].cells + axis[X].distant_source(i);
    if (lane % (2 * Shape::rows) == 2 * r + half) prefetched = offsets[r][half];
    if (along_x.kept(tile.x).contains(i) && along_y.kept(tile.y).contains(y + r)) kept |= 1U << (2 * r + half);
  });

  const int first = axis[Z].wraps() ? planes.begin - Shape::steps : axis[Z].distant_source(planes.begin - Shape::steps);
  const int end = planes.end + Shape::steps;
  int source = axis[Z].distant_source(first);
  const auto fetch = [&](int k) {
    if (k < end && !axis[Z].is_above_wall(k)) {
      const Real* const plane = opaque(from + source * plane_size);
      each_cell<Shape>([&](int r, int half) {
        __pipeline_memcpy_async(&shared.spread(k, r, half), plane + offsets[r][half], sizeof(Real));
      });
      step.prefetch(source * plane_size + prefetched);
      source = axis[Z].wraps() && source + 1 == axis[Z].cells ? 0 : source + 1;
    }
    __pipeline_commit();
  };
  for (int k = first; k < first + shared.depth - 1; ++k) fetch(k);

  Pipeline<Step, Shape> pipeline(step, shared, {x + 2 * lane, y, first});
  double sum = 0;
#pragma unroll 1
  for (int k = first; k < end; ++k) {
    fetch(k + shared.depth - 1);
    __pipeline_wait_prior(shared.depth - 1);
    __syncthreads();
    pipeline.advance(k);
    __syncwarp();
    Real* const plane = opaque(to + (k - Shape::steps) * plane_size);
    const unsigned written = k - Shape::steps >= planes.begin ? kept : 0;
    each_cell<Shape>([&](int r, int half) {
      const Real value = shared.spread(k, r, half);
      if ((written >> (2 * r + half) & 1) == 0) return;
      __stwb(plane + offsets[r][half], value);
      sum += value;
    });
  }
  return sum;
}

template <class Step, class Shape, class Real>
__global__ void __launch_bounds__(lanes* Shape::bands, 1)
    march_steps(const __grid_constant__ Step step, const Real* from, Real* to, Tiling along_x, Tiling along_y,
                Tasks tasks, HeatContent* partials) {
  extern __shared__ double2 memory[];
  auto& shared = *reinterpret_cast<SharedPlanes<Real, Shape>*>(memory);
  double sum = 0;
  for (int task = blockIdx.x; task < tasks.count(); task += gridDim.x) {
    sum += march(step, from, to, along_x, along_y, tasks, task, shared);
    __syncthreads();
  }
  leave_partial<lanes * Shape::bands>(HeatContent{{sum * step.volume}}, partials);
}

/// The tasks are the same for any number of steps, and so is the order of the sum.
template <class Shape, class Step, class Real>
void march_with(Gpu& gpu, const Step& step, const Real* from, Real* to, Range planes, HeatContent* totals) {
  constexpr int margin = max_steps_per_pass;
  const Tiling along_x{step.axis[X].cells, tile_width, margin, step.axis[X].wraps()};
  const Tiling along_y{step.axis[Y].cells, Shape::rows * Shape::bands, Shape::is_flat ? 0 : margin,
                       step.axis[Y].wraps()};
  const int resident_blocks = Shape::is_flat ? 16 : 1;
  const Tasks tasks(along_x.count() * along_y.count(), planes, std::min(planes.size(), 256), resident_blocks,
                    2 * margin + 2);
  launch_tallying(gpu, march_steps<Step, Shape, Real>,
                  {tasks.count(), lanes * Shape::bands, sizeof(SharedPlanes<Real, Shape>)}, totals, step, from, to,
                  along_x, along_y, tasks);
}

}  // namespace

template <class Step, class Real>
void take_steps(Gpu& gpu, const Step& step, int steps, const Real* from, Real* to, Range planes, HeatContent* totals) {
  if (planes.size() == 0) return;
  // As many cells as the registers hold.
  constexpr bool is_constant = std::is_same_v<Step, ConstantStep<Real>>;
  constexpr bool is_single = std::is_same_v<Real, float>;
  constexpr int rows = is_constant || is_single ? 4 : 3;
  constexpr int bands = is_constant && is_single ? 16 : 8;
  unrolled<max_steps_per_pass>([&](auto n) {
    constexpr int count = decltype(n)::value + 1;
    if (count != steps) return;
    step.is_flat() ? march_with<Shape<count, 1, 1>>(gpu, step, from, to, planes, totals)
                   : march_with<Shape<count, rows, bands>>(gpu, step, from, to, planes, totals);
  });
}

template void take_steps(Gpu&, const ConstantStep<float>&, int, const float*, float*, Range, HeatContent*);
template void take_steps(Gpu&, const ConstantStep<double>&, int, const double*, double*, Range, HeatContent*);
template void take_steps(Gpu&, const TabulatedStep<float>&, int, const float*, float*, Range, HeatContent*);
template void take_steps(Gpu&, const TabulatedStep<double>&, int, const double*, double*, Range, HeatContent*);

}  // namespace halocline
