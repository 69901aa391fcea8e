// Chooses the stages and the tile of a LineFft, and owns its tables.
#pragma once

#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/buffer.hpp"
#include "kernels/gpu/line_tile.cuh"

namespace halocline {

/// The fewest radices whose product is `length`, and of those the most even, largest first. None if there are none.
inline std::vector<int> radices_of(int length, int largest = max_radix) {
  if (length <= largest) return length > 1 ? std::vector{length} : std::vector<int>();
  const auto cost = [](const std::vector<int>& radices) {
    return std::pair{radices.size(), std::reduce(radices.begin(), radices.end())};
  };
  std::vector<int> best;
  for (int radix = largest; radix > 1; --radix) {
    std::vector<int> radices = length % radix == 0 ? radices_of(length / radix, radix) : std::vector<int>();
    if (radices.empty()) continue;
    radices.insert(radices.begin(), radix);
    if (best.empty() || cost(radices) < cost(best)) best = radices;
  }
  return best;
}

template <class Real>
class LinePlan {
 public:
  /// The lines are complex unless `are_real`. Where a block has `free_bytes` of shared memory anyway, long lines fill
  /// it.
  LinePlan(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines, bool are_real, int free_bytes = 0)
      : radices_(radices_of(length)), part_length_(length / radices_.front()) {
    fft_.basis = basis;
    fft_.length = length;
    fft_.lines = lines;
    plan_tile(gpu, are_real ? 2 : 1, free_bytes);
    plan_stages(gpu);
    plan_slots(gpu, direction);
    if (basis == Basis::fourier) return;
    std::vector<Complex<Real>> phases(length / 2 + 1);
    for (int k = 0; k <= length / 2; ++k) phases[k] = root(k, 4 * length);
    fft_.phases = (phases_ = {gpu, phases}).data();
  }

  const LineFft<Real>& view() const { return fft_; }

 private:
  static Complex<Real> root(int part, int whole) {
    const long double angle = -2 * std::numbers::pi_v<long double> * part / whole;
    return {static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
  }

  /// As measured on an H100. Small tiles let some blocks load while others compute.
  void plan_tile(const Gpu& gpu, int lines_per_complex, int free_bytes) {
    constexpr int value_bytes = sizeof(Complex<Real>);
    const bool has_columns = std::max(fft_.lines.in_stride, fft_.lines.out_stride) > 1;
    const int least = has_columns ? 64 / value_bytes : 1;  // whole pieces of a row
    const int line_bytes = value_bytes * fft_.length;
    const int most = std::max((has_columns ? 36 : 24) * 1024 / line_bytes, std::min(free_bytes / line_bytes, 4));
    const Index complex_lines = fft_.lines.count / lines_per_complex;
    const auto to_fill_card = static_cast<int>(std::min<Index>(complex_lines / (2 * nominal_multiprocessors), 32));
    int width = static_cast<int>(std::bit_floor<unsigned>(std::max(least, std::min(most, to_fill_card))));
    while (!fits_line_fft(gpu.info().shared_bytes / width, fft_.length, sizeof(Real))) width /= 2;
    fft_.log_width = std::countr_zero<unsigned>(width);
    // In single precision the threads would rather be more, but few let an FFT's passes form a relay.
    const bool is_large = width * fft_.length > (fft_.basis == Basis::fourier ? 40 * 1024 / value_bytes : 2560);
    fft_.log_threads = std::countr_zero<unsigned>(few_fft_threads) + (is_large ? 1 : 0);
    fft_.tile_lines = lines_per_complex * width;
    // With these pitches, neighbouring lines and neighbouring parts fill the banks of shared memory between them.
    const int banks_per_line = std::max(128 / value_bytes / width, 1);
    fft_.part_pitch = part_length_ | 1;
    fft_.line_pitch = (ceil_div(radices_.front() * fft_.part_pitch, banks_per_line) | 1) * banks_per_line;
  }

  void plan_stages(Gpu& gpu) {
    std::vector<Complex<Real>> twiddles;
    int run = fft_.length;
    for (const int radix : radices_) {
      run /= radix;
      const bool is_first = fft_.stage_count == 0;
      fft_.stages[fft_.stage_count++] = {radix,
                                         is_first ? fft_.part_pitch : run,
                                         {is_first ? 1 : radices_.front()},
                                         {run},
                                         fft_.length / radix,
                                         static_cast<int>(twiddles.size())};
      for (int place = 0; place < run; ++place) twiddles.push_back(root(place, run * radix));
    }
    fft_.twiddles = (twiddles_ = {gpu, twiddles}).data();
  }

  void plan_slots(Gpu& gpu, Direction direction) {
    const int length = fft_.length;
    const bool is_forward = direction == Direction::forward;
    std::vector<Slot> slots;
    for (int n = 0; n < length; ++n) {
      // For cosines, the even points come first and the odd ones follow backwards.
      const int place = fft_.basis == Basis::fourier ? n : n % 2 == 0 ? n / 2 : length - 1 - n / 2;
      slots.push_back(is_forward ? slot_before(place) : slot_after(place));
    }
    // An inverse is the forward transform of the modes in reverse.
    for (int k = 0; k <= length; ++k) {
      slots.push_back(is_forward ? slot_after(k % length) : slot_before((length - k) % length));
    }
    fft_.point_slots = (slots_ = {gpu, slots}).data();
    fft_.mode_slots = fft_.point_slots + length;
  }

  Slot slot_before(int n) const { return n / part_length_ * fft_.part_pitch + n % part_length_; }

  /// The stages reverse the digits of an index.
  Slot slot_after(int k) const {
    int place = 0;
    for (const int radix : radices_) {
      place = place * radix + k % radix;
      k /= radix;
    }
    return slot_before(place);
  }

  std::vector<int> radices_;
  int part_length_;
  LineFft<Real> fft_{};
  Buffer<Gpu, Complex<Real>> twiddles_;
  Buffer<Gpu, Complex<Real>> phases_;
  Buffer<Gpu, Slot> slots_;
};

}  // namespace halocline
