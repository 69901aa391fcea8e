// A block marches a tile through z, each step one plane behind the step before. The planes stay in registers: a warp
// spans 64 cells in x and trades them by shuffles, and only the edge rows of its band pass through shared memory.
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

/// What a thread holds of each step: the latest plane that the step reads, and its start on the plane below.
template <class Real, class Shape>
class Pipeline {
 public:
  using Plane = Real[Shape::rows][2];
  /// [step][band][its first or last row][lane]
  using EdgeRows = Two<Real>[Shape::steps][Shape::bands][2][lanes];

  __device__ Pipeline(const UniformStep<Real>& step, int x, int y) : step_(step), x_(x), y_(y) {}

  /// Takes plane k and returns in its place plane k - steps, that many steps later.
  template <bool NearWall>
  __device__ void advance(Plane& plane, int k, const EdgeRows& before, EdgeRows& after) {
    const int lane = threadIdx.x % lanes;
    const int band = threadIdx.x / lanes;
    Unfinished unfinished[Shape::rows][2]{};
    bool is_top = false;
    // Its result goes straight into the registers of the next step, which has just done with them.
    const auto finish = [&](int s, int r, int c) {
      const Real above = NearWall && is_top ? step_.behind({Z, 1}, unfinished[r][c].own) : own_[s][r][c];
      return step_.finish(unfinished[r][c], above);
    };
    unrolled<Shape::steps>([&](auto s) {
      Two<Real> south{};
      Two<Real> north{};
      if (!Shape::is_flat) {
        south = before[s][max(band - 1, 0)][1][lane];
        north = before[s][min(band + 1, Shape::bands - 1)][0][lane];
      }
      Unfinished next[Shape::rows][2];
      go_on<NearWall>(s, south, north, step_.axis[Z].is_below_wall(k - s - 2), next);
      each_cell([&](int r, int c) {
        begun_[s][r][c] = step_.begin(own_[s][r][c]);
        own_[s][r][c] = s == 0 ? plane[r][c] : finish(s == 0 ? 0 : s - 1, r, c);
        unfinished[r][c] = next[r][c];
      });
      is_top = step_.axis[Z].is_above_wall(k - s);
      if (Shape::is_flat) return;
      after[s][band][0][lane] = {own_[s][0][0], own_[s][0][1]};
      after[s][band][1][lane] = {own_[s][Shape::rows - 1][0], own_[s][Shape::rows - 1][1]};
    });
    each_cell([&](int r, int c) { plane[r][c] = finish(Shape::steps - 1, r, c); });
  }

  template <class Visit>
  __device__ static void each_cell(Visit visit) {
    unrolled<2 * Shape::rows>([&](auto n) { visit(n / 2, n % 2); });
  }

 private:
  using Unfinished = typename UniformStep<Real>::Unfinished;

  template <bool NearWall>
  __device__ void go_on(int s, Two<Real> south_row, Two<Real> north_row, bool is_bottom,
                        Unfinished (&next)[Shape::rows][2]) const {
    const Plane& own = own_[s];
    each_cell([&](int r, int c) {
      Real west = c == 1 ? own[r][0] : __shfl_up_sync(~0U, own[r][1], 1);
      Real east = c == 0 ? own[r][1] : __shfl_down_sync(~0U, own[r][0], 1);
      Real south = r > 0 ? own[max(r - 1, 0)][c] : c == 0 ? south_row.first : south_row.second;
      Real north = r < Shape::rows - 1 ? own[(r + 1) % Shape::rows][c] : c == 0 ? north_row.first : north_row.second;
      Real begun = begun_[s][r][c];
      if (NearWall) {
        // A tile starts at a low wall, so only a thread's first cells can touch one.
        if (c == 0 && step_.axis[X].is_below_wall(x_ - 1)) west = step_.behind({X, 0}, own[r][c]);
        if (r == 0 && step_.axis[Y].is_below_wall(y_ - 1)) south = step_.behind({Y, 0}, own[r][c]);
        if (step_.axis[X].is_above_wall(x_ + c + 1)) east = step_.behind({X, 1}, own[r][c]);
        if (step_.axis[Y].is_above_wall(y_ + r + 1)) north = step_.behind({Y, 1}, own[r][c]);
        if (is_bottom) begun = step_.begin(step_.behind({Z, 0}, own[r][c]));
      }
      next[r][c] = step_.go_on(begun, own[r][c], west, east, south, north);
    });
  }

  const UniformStep<Real>& step_;
  int x_;
  int y_;
  Plane own_[Shape::steps]{};
  Plane begun_[Shape::steps]{};
};

template <class Real, class Shape>
__global__ void __launch_bounds__(lanes* Shape::bands, 1)
    march_steps(const __grid_constant__ UniformStep<Real> step, const Real* from, Real* to, Tiling along_x,
                Tiling along_y, Tasks tasks) {
  using Line = Pipeline<Real, Shape>;
  extern __shared__ double2 shared[];
  auto* const edge_rows = reinterpret_cast<typename Line::EdgeRows*>(shared);
  const auto& axis = step.axis;
  const Range planes = tasks.planes_of(blockIdx.x);
  const int2 tile{tasks.tile_of(blockIdx.x) % along_x.count(), tasks.tile_of(blockIdx.x) / along_x.count()};
  const int x = along_x.origin(tile.x) + 2 * (threadIdx.x % lanes);
  const int y = along_y.origin(tile.y) + Shape::rows * (threadIdx.x / lanes);
  const Index plane_size = Index{axis[X].cells} * axis[Y].cells;
  const bool at_side = __any_sync(~0U, axis[X].is_below_wall(x - 1) || axis[X].is_above_wall(x + 2) ||
                                           axis[Y].is_below_wall(y - 1) || axis[Y].is_above_wall(y + Shape::rows));
  int offsets[Shape::rows][2];
  unsigned kept = 0;
  Line::each_cell([&](int r, int c) {
    offsets[r][c] = axis[Y].distant_source(y + r) * axis[X].cells + axis[X].distant_source(x + c);
    if (along_x.kept(tile.x).contains(x + c) && along_y.kept(tile.y).contains(y + r)) kept |= 1U << (2 * r + c);
  });

  typename Line::Plane coming;
  const auto load = [&](int k) {
    const Real* plane = from + axis[Z].distant_source(k) * plane_size;
    Line::each_cell([&](int r, int c) { coming[r][c] = read_only(plane + offsets[r][c]); });
  };
  Line line(step, x, y);
  const int first = axis[Z].wraps() ? planes.begin - Shape::steps : axis[Z].distant_source(planes.begin - Shape::steps);
  const int last = planes.end + Shape::steps - 1;
  load(first);
#pragma unroll 1
  for (int k = first; k <= last; ++k) {
    typename Line::Plane plane;
    Line::each_cell([&](int r, int c) { plane[r][c] = coming[r][c]; });
    load(min(k + 1, last));
    if (at_side || axis[Z].is_below_wall(k - Shape::steps - 1) || axis[Z].is_above_wall(k)) {
      line.template advance<true>(plane, k, edge_rows[k & 1], edge_rows[~k & 1]);
    } else {
      line.template advance<false>(plane, k, edge_rows[k & 1], edge_rows[~k & 1]);
    }
    Real* const out = to + (k - Shape::steps) * plane_size;
    const unsigned written = k - Shape::steps >= planes.begin ? kept : 0;
    Line::each_cell([&](int r, int c) {
      if (written >> (2 * r + c) & 1) out[offsets[r][c]] = plane[r][c];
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
  const std::size_t shared_bytes = Shape::is_flat ? 0 : 2 * sizeof(typename Pipeline<Real, Shape>::EdgeRows);
  launch(gpu, march_steps<Real, Shape>, {tasks.count(), lanes * Shape::bands, shared_bytes}, step, from, to, along_x,
         along_y, tasks);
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
