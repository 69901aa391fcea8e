// A block marches a tile through z, each step one plane behind the step before. The planes stay in registers: a warp
// spans 64 cells in x and trades them by shuffles, and only the edge rows of its band pass through shared memory.
#include <cuda_pipeline.h>

#include "kernels/gpu/loops.cuh"
#include "kernels/heat/uniform_steps.hpp"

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
  __device__ int origin(int tile) const { return tile * stride() - (wraps ? margin : 0); }
  /// The cells that a tile writes.
  __device__ Range kept(int tile) const {
    return {tile == 0 ? 0 : origin(tile) + margin, tile == count() - 1 ? cells : origin(tile + 1) + margin};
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

  /// Planes on their way from global memory. Each thread has its own slots.
  Real coming[depth][Shape::rows][2][lanes * Shape::bands];
  /// [parity of the plane][step][band][its first or last row][lane]
  Two<Real> edge_rows[2][Shape::is_flat ? 1 : Shape::steps][Shape::bands][2][lanes];
};

/// What a thread holds of each step: the latest plane that the step reads, and its start on the plane below.
template <class Real, class Shape>
class Pipeline {
  static constexpr int rows = Shape::rows;
  using Unfinished = typename UniformStep<Real>::Unfinished;

 public:
  __device__ Pipeline(const UniformStep<Real>& step, SharedPlanes<Real, Shape>& shared, int x, int y)
      : step_(step), shared_(shared), x_(x), y_(y) {}

  /// Takes plane k, and calls write(row, column, value) with plane k - steps, that many steps later.
  template <class Write>
  __device__ void advance(int k, Write write) {
    const Ends& z = step_.axis[Z];
    at_x_wall_ || at_y_wall_ || z.is_below_wall(k - Shape::steps - 1) || z.is_above_wall(k) ? advance<true>(k, write)
                                                                                            : advance<false>(k, write);
  }

 private:
  template <bool NearWall, class Write>
  __device__ void advance(int k, Write write) {
    Unfinished before[rows][2]{};
    unrolled<Shape::steps>([&](auto s) {
      Unfinished unfinished[rows][2];
      go_on<NearWall>(s, k, unfinished);
      // The step before finishes straight into these registers, which this step has just done with.
      each_cell<Shape>([&](int r, int c) { begun_[s][r][c] = step_.begin(own_[s][r][c]); });
      if (NearWall && step_.axis[Z].is_above_wall(k - s)) {
        each_cell<Shape>([&](int r, int c) { own_[s][r][c] = step_.behind({Z, 1}, own_[s][r][c]); });
      } else {
        each_cell<Shape>([&](int r, int c) {
          own_[s][r][c] = s == 0 ? shared_.coming[k & (shared_.depth - 1)][r][c][threadIdx.x]
                                 : step_.finish(before[r][c], own_[s == 0 ? 0 : s - 1][r][c]);
        });
      }
      each_cell<Shape>([&](int r, int c) { before[r][c] = unfinished[r][c]; });
      if constexpr (!Shape::is_flat) {
        shared_.edge_rows[k & 1][s][band_][0][lane_] = {own_[s][0][0], own_[s][0][1]};
        shared_.edge_rows[k & 1][s][band_][1][lane_] = {own_[s][rows - 1][0], own_[s][rows - 1][1]};
      }
    });
    each_cell<Shape>([&](int r, int c) { write(r, c, step_.finish(before[r][c], own_[Shape::steps - 1][r][c])); });
  }

  template <bool NearWall>
  __device__ void go_on(int s, int k, Unfinished (&unfinished)[rows][2]) {
    // The thread's cells inside a rim.
    Two<Real> south{};
    Two<Real> north{};
    Real west[rows];
    Real east[rows];
    const auto cell = [&](int r, int c) -> Real& {
      Two<Real>& row = r < 0 ? south : north;
      return r < 0 || r == rows ? (c == 0 ? row.first : row.second)
             : c < 0            ? west[r]
             : c == 2           ? east[r]
                                : own_[s][r][c];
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

    // A tile starts at a low wall, so only a thread's first cells can touch one.
    if (NearWall && at_x_wall_) {
      each_cell<Shape>([&](int r, int c) {
        if (c == 0 && x_ == 0) cell(r, -1) = step_.behind({X, 0}, cell(r, 0));
        if (x_ + c + 1 == step_.axis[X].cells) cell(r, c + 1) = step_.behind({X, 1}, cell(r, c));
      });
    }
    if (NearWall && at_y_wall_) {
      each_cell<Shape>([&](int r, int c) {
        if (r == 0 && y_ == 0) cell(-1, c) = step_.behind({Y, 0}, cell(0, c));
        if (y_ + r + 1 == step_.axis[Y].cells) cell(r + 1, c) = step_.behind({Y, 1}, cell(r, c));
      });
    }
    if (NearWall && step_.axis[Z].is_below_wall(k - s - 2)) {
      each_cell<Shape>([&](int r, int c) { begun_[s][r][c] = step_.begin(step_.behind({Z, 0}, cell(r, c))); });
    }
    each_cell<Shape>([&](int r, int c) {
      unfinished[r][c] =
          step_.go_on(begun_[s][r][c], cell(r, c), cell(r, c - 1), cell(r, c + 1), cell(r - 1, c), cell(r + 1, c));
    });
  }

  /// For the whole warp.
  __device__ bool is_at_wall(int d, int first, int count) const {
    return __any_sync(~0U, step_.axis[d].is_below_wall(first - 1) || step_.axis[d].is_above_wall(first + count));
  }

  const UniformStep<Real>& step_;
  SharedPlanes<Real, Shape>& shared_;
  int x_;
  int y_;
  int lane_ = threadIdx.x % lanes;
  int band_ = threadIdx.x / lanes;
  bool at_x_wall_ = is_at_wall(X, x_, 2);
  bool at_y_wall_ = is_at_wall(Y, y_, rows);
  Real own_[Shape::steps][rows][2]{};
  Real begun_[Shape::steps][rows][2]{};
};

template <class Real, class Shape>
__global__ void __launch_bounds__(lanes* Shape::bands, 1)
    march_steps(const __grid_constant__ UniformStep<Real> step, const Real* from, Real* to, Tiling along_x,
                Tiling along_y, Tasks tasks) {
  extern __shared__ double2 memory[];
  auto& shared = *reinterpret_cast<SharedPlanes<Real, Shape>*>(memory);
  const auto& axis = step.axis;
  const Range planes = tasks.planes_of(blockIdx.x);
  const int2 tile{tasks.tile_of(blockIdx.x) % along_x.count(), tasks.tile_of(blockIdx.x) / along_x.count()};
  const int x = along_x.origin(tile.x) + 2 * (threadIdx.x % lanes);
  const int y = along_y.origin(tile.y) + Shape::rows * (threadIdx.x / lanes);
  const Index plane_size = Index{axis[X].cells} * axis[Y].cells;
  int offsets[Shape::rows][2];
  unsigned kept = 0;
  each_cell<Shape>([&](int r, int c) {
    offsets[r][c] = axis[Y].distant_source(y + r) * axis[X].cells + axis[X].distant_source(x + c);
    if (along_x.kept(tile.x).contains(x + c) && along_y.kept(tile.y).contains(y + r)) kept |= 1U << (2 * r + c);
  });

  const int first = axis[Z].wraps() ? planes.begin - Shape::steps : axis[Z].distant_source(planes.begin - Shape::steps);
  const int end = planes.end + Shape::steps;
  int source = axis[Z].distant_source(first);
  const auto fetch = [&](int k) {
    if (k < end && !axis[Z].is_above_wall(k)) {
      const Real* const plane = opaque(from + source * plane_size);
      each_cell<Shape>([&](int r, int c) {
        __pipeline_memcpy_async(&shared.coming[k & (shared.depth - 1)][r][c][threadIdx.x], plane + offsets[r][c],
                                sizeof(Real));
      });
      source = axis[Z].wraps() && source + 1 == axis[Z].cells ? 0 : source + 1;
    }
    __pipeline_commit();
  };
  for (int k = first; k < first + shared.depth - 1; ++k) fetch(k);

  Pipeline<Real, Shape> pipeline(step, shared, x, y);
#pragma unroll 1
  for (int k = first; k < end; ++k) {
    fetch(k + shared.depth - 1);
    __pipeline_wait_prior(shared.depth - 1);
    Real* const plane = opaque(to + (k - Shape::steps) * plane_size);
    const unsigned written = k - Shape::steps >= planes.begin ? kept : 0;
    pipeline.advance(k, [&](int r, int c, Real value) {
      if (written >> (2 * r + c) & 1) __stwb(plane + offsets[r][c], value);
    });
    if (!Shape::is_flat) __syncthreads();
  }
}

template <class Shape, class Real>
void march_with(Gpu& gpu, const UniformStep<Real>& step, const Real* from, Real* to, Range planes) {
  const Tiling along_x{step.axis[X].cells, tile_width, Shape::steps, step.axis[X].wraps()};
  const Tiling along_y{step.axis[Y].cells, Shape::rows * Shape::bands, Shape::is_flat ? 0 : Shape::steps,
                       step.axis[Y].wraps()};
  const int resident_blocks = Shape::is_flat ? 24 : 1;
  const Tasks tasks(along_x.count() * along_y.count(), planes, std::min(planes.size(), 256), resident_blocks,
                    2 * Shape::steps + 2);
  launch(gpu, march_steps<Real, Shape>, {tasks.count(), lanes * Shape::bands, sizeof(SharedPlanes<Real, Shape>)}, step,
         from, to, along_x, along_y, tasks);
}

}  // namespace

template <class Real>
void take_steps(Gpu& gpu, const UniformStep<Real>& step, int steps, const Real* from, Real* to, Range planes) {
  if (planes.size() == 0) return;
  unrolled<max_steps_per_pass>([&](auto n) {
    constexpr int count = decltype(n)::value + 1;
    if (count != steps) return;
    step.is_flat() ? march_with<Shape<count, 1, 1>>(gpu, step, from, to, planes)
                   : march_with<Shape<count, 4, sizeof(Real) == 8 ? 8 : 16>>(gpu, step, from, to, planes);
  });
}

template void take_steps(Gpu&, const UniformStep<float>&, int, const float*, float*, Range);
template void take_steps(Gpu&, const UniformStep<double>&, int, const double*, double*, Range);

}  // namespace halocline
