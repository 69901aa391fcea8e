// The kernels that run the passes of line_passes.cuh, a block to a tile: one pass alone, or two in a relay.
#pragma once

#include <cuda/atomic>

#include "kernels/buffer.hpp"
#include "kernels/gpu/line_passes.cuh"
#include "kernels/gpu/loops.cuh"

namespace halocline {

/// The blocks of one launch. Were they to take several tiles each, they would drift apart and miss the cache.
template <class Totals>
inline constexpr int max_tiles = Gpu::partials_bytes / sizeof(Totals);

template <class Pass>
__global__ void __launch_bounds__(Pass::resident_threads)
    run_tiles(const __grid_constant__ Pass pass, TileLines lines, typename Pass::Totals* partials) {
  const auto totals = pass({lines.first + blockIdx.x * pass.fft.tile_lines, lines.end});
  blockDim.x == few_fft_threads ? leave_partial<few_fft_threads>(totals, partials)
                                : leave_partial<2 * few_fft_threads>(totals, partials);
}

template <class Pass, class Totals = typename Pass::Totals>
void run_pass(Gpu& gpu, const Pass& pass, Totals* totals = nullptr) {
  const auto& fft = pass.fft;
  for (Index first = 0; first < fft.lines.count; first += Index{max_tiles<Totals>} * fft.tile_lines) {
    const Index tiles = std::min<Index>(ceil_div(fft.lines.count - first, fft.tile_lines), max_tiles<Totals>);
    launch_tallying<max_tiles<Totals>>(gpu, run_tiles<Pass>, {tiles, fft.threads(), fft.tile_bytes()}, totals, pass,
                                       TileLines{static_cast<unsigned>(first), static_cast<unsigned>(fft.lines.count)});
  }
}

/// One pass's share of a plane.
struct Leg {
  unsigned lines;
  int tile_lines;
  int tiles = ceil_div<int>(lines, tile_lines);

  __device__ TileLines tile(int plane, int n) const { return {plane * lines + n * tile_lines, (plane + 1) * lines}; }
};

/// The blocks go in rounds. Each has the first pass over one plane, and the second over the plane `lag` before it.
struct Rounds {
  Leg first;
  Leg second;
  int lag;
  Range planes;
  int* finished;  // tiles of the first pass, by plane

  HALOCLINE_HD int blocks_of_one() const { return first.tiles + second.tiles; }
};

/// A block waits only for blocks before it, and those start first, as CUB's scans assume too.
template <class First, class Second>
__global__ void __launch_bounds__(First::resident_threads)
    run_rounds(const __grid_constant__ First first, const __grid_constant__ Second second, const Rounds rounds,
               typename First::Totals* partials) {
  const int tile = blockIdx.x % rounds.blocks_of_one();
  const bool is_first = tile < rounds.first.tiles;
  const int plane = rounds.planes.begin + blockIdx.x / rounds.blocks_of_one() - (is_first ? 0 : rounds.lag);
  if (First::Totals::size > 0 && threadIdx.x == 0) partials[blockIdx.x] = {};
  if (!rounds.planes.contains(plane)) return;
  const cuda::atomic_ref<int, cuda::thread_scope_device> finished(rounds.finished[plane]);
  if (is_first) {
    const auto totals = first(rounds.first.tile(plane, tile));
    __syncthreads();
    if (threadIdx.x == 0) finished.fetch_add(1, cuda::memory_order_release);
    leave_partial<few_fft_threads>(totals, partials);
  } else {
    while (threadIdx.x == 0 && finished.load(cuda::memory_order_acquire) < rounds.first.tiles) __nanosleep(100);
    __syncthreads();
    second(rounds.second.tile(plane, tile - rounds.first.tiles));
  }
}

/// Runs two passes over a stack of planes, the second so soon after the first that it finds a plane in the L2 cache.
class Relay {
 public:
  Relay(Gpu& gpu, int planes, std::size_t plane_bytes) : gpu_(gpu), plane_bytes_(plane_bytes), finished_(gpu, planes) {}

  template <class First, class Second, class Totals = typename First::Totals>
  void run(const First& first, const Second& second, Totals* totals = nullptr) const {
    const auto planes = static_cast<int>(finished_.size());
    Rounds rounds{leg_of(first.fft), leg_of(second.fft), 0, {}, finished_.data()};
    // Some more blocks than run at once. With fewer they wait, and with more the plane has left the cache.
    const double blocks_between = nominal_multiprocessors * (First::resident_threads / few_fft_threads + 1.5);
    rounds.lag = static_cast<int>(std::lround(blocks_between / rounds.blocks_of_one()));
    if (!suits(first.fft) || !suits(second.fft) || planes < 2 * rounds.lag) {
      run_pass(gpu_, first, totals);
      return run_pass(gpu_, second);
    }

    check(cudaMemsetAsync(finished_.data(), 0, finished_.span().size_bytes(), gpu_.stream()), "clear memory");
    const int most_planes = max_tiles<Totals> / rounds.blocks_of_one() - rounds.lag;
    while (rounds.planes.end < planes) {
      rounds.planes = {rounds.planes.end, std::min(planes, rounds.planes.end + most_planes)};
      const LaunchShape shape{Index{rounds.planes.size() + rounds.lag} * rounds.blocks_of_one(), few_fft_threads,
                              std::max(first.fft.tile_bytes(), second.fft.tile_bytes())};
      launch_tallying<max_tiles<Totals>>(gpu_, run_rounds<First, Second>, shape, totals, first, second, rounds);
    }
  }

  /// As measured on an H100. Large tiles leave too few blocks at work, and a plane's last tile is partly empty.
  bool suits(const auto& fft) const {
    return plane_bytes_ < 4'500'000 && fft.threads() == few_fft_threads && leg_of(fft).tiles >= 8;
  }

 private:
  Leg leg_of(const auto& fft) const {
    return {static_cast<unsigned>(fft.lines.count / finished_.size()), fft.tile_lines};
  }

  Gpu& gpu_;
  std::size_t plane_bytes_;
  Buffer<Gpu, int> finished_;
};

}  // namespace halocline
