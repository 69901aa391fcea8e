// The FFT of a tile of complex lines in shared memory.
//
// It works in place, by decimation in frequency. That scrambles the modes, so a table says which slot holds each.
#pragma once

#include <cstdint>

#include "kernels/gpu/launch.cuh"
#include "kernels/gpu/small_dft.cuh"
#include "kernels/line_transform.hpp"

namespace halocline {

inline constexpr int few_fft_threads = 128;  // of a block; one with a large tile has twice as many
inline constexpr int max_radix = 10;
inline constexpr int max_fft_stages = 8;

/// Divides numbers below 2^15 by a multiplication.
struct Divisor {
  int value = 1;
  unsigned scaled_reciprocal = ceil_div(1U << 31, value);

  __device__ int into(int number) const { return __umulhi(2 * number, scaled_reciprocal); }
};

/// The first stage cuts a line into parts, and each later one cuts the runs of the one before into `radix` runs.
struct FftStage {
  int radix;
  int stride;  // between the points of a butterfly
  Divisor parts;
  Divisor run;  // the length of those that it leaves
  int butterflies;
  int first_twiddle;
};

/// Where a point or a mode lies in its line of the tile.
using Slot = std::uint16_t;

/// What a kernel needs to know of a transform. A LinePlan makes it.
template <class Real>
struct LineFft {
  Basis basis;
  int length;
  Lines lines;
  int tile_lines;
  int log_threads;
  int log_width;   // a tile has 2^this complex lines
  int line_pitch;  // in the tile
  int part_pitch;
  int stage_count;
  std::array<FftStage, max_fft_stages> stages;
  const Complex<Real>* twiddles;  // [stage][place in a run]
  const Complex<Real>* phases;    // that turn Fourier modes into cosines
  const Slot* point_slots;
  const Slot* mode_slots;  // of modes 0 to `length`, which is 0 again

  int threads() const { return 1 << log_threads; }
  std::size_t tile_bytes() const { return sizeof(Complex<Real>) * line_pitch << log_width; }
};

/// A thread's share of a tile: some items of one of its 2^log_lines lines. Neighbours take neighbours in memory.
template <class Real>
struct Share {
  int step;
  int line;
  int first;
  Complex<Real>* values;

  __device__ Share(const LineFft<Real>& fft, int log_lines, bool of_rows) : step(1 << (fft.log_threads - log_lines)) {
    extern __shared__ double2 tile_of_lines[];
    const unsigned thread = opaque(threadIdx.x);
    line = of_rows ? thread >> (fft.log_threads - log_lines) : thread & ((1 << log_lines) - 1);
    first = of_rows ? thread & (step - 1) : thread >> log_lines;
    values = reinterpret_cast<Complex<Real>*>(tile_of_lines) + (line & ((1 << fft.log_width) - 1)) * fft.line_pitch;
  }

  /// Calls write(item, read(item)), with `Batch` reads in flight. Those past the end repeat the last, and are dropped.
  template <int Batch, class Read, class Write>
  __device__ __forceinline__ void move(int count, Read read, Write write) const {
#pragma unroll 1
    for (int n = first; n < count; n += Batch * step) {
      std::array<decltype(read(n)), Batch> batch;
      unrolled<Batch>([&](auto m) { batch[m] = read(min(n + m * step, count - 1)); });
      keep_order();
      unrolled<Batch>([&](auto m) {
        if (n + m * step < count) write(n + m * step, batch[m]);
      });
    }
  }
};

template <int Radix, class Real>
__device__ __forceinline__ void run_stage(const LineFft<Real>& fft, const FftStage& stage, const Share<Real>& share) {
#pragma unroll 1
  for (int butterfly = share.first; butterfly < stage.butterflies; butterfly += share.step) {
    const int in_part = stage.parts.into(butterfly);
    const int part = butterfly - in_part * stage.parts.value;
    const int place = in_part - stage.run.into(in_part) * stage.run.value;
    Complex<Real>* const at = share.values + part * fft.part_pitch + (in_part - place) * Radix + place;
    // Its powers come sooner by multiplying than from a table.
    Complexes<Real, Radix> twiddle;
    twiddle[1] = read_only(fft.twiddles + stage.first_twiddle + place);
    Complexes<Real, Radix> x;
    unrolled<Radix>([&](auto m) { x[m] = at[m * stage.stride]; });
    x = small_dft(x);
    if (stage.run.value > 1) {
      unrolled<Radix - 2>([&](auto m) { twiddle[m + 2] = twiddle[m / 2 + 1] * twiddle[m + 1 - m / 2]; });
      unrolled<Radix - 1>([&](auto m) { x[m + 1] = x[m + 1] * twiddle[m + 1]; });
    }
    unrolled<Radix>([&](auto m) { at[m * stage.stride] = x[m]; });
  }
}

/// By all threads, once they have filled the tile. An inverse differs by the slots of its modes alone.
template <class Real>
__device__ __forceinline__ void transform_tile(const LineFft<Real>& fft) {
  const Share<Real> share(fft, fft.log_width, false);
  __syncthreads();
#pragma unroll 1
  for (int s = 0; s < fft.stage_count; ++s) {
    const FftStage& stage = fft.stages[s];
    unrolled<max_radix - 1>([&](auto n) {
      if (stage.radix == n + 2) run_stage<n + 2>(fft, stage, share);
    });
    __syncthreads();
  }
}

}  // namespace halocline
