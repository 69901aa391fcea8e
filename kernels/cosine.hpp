// Fast transforms of lines between walls.
#pragma once

#include <memory>
#include <optional>

#include "kernels/inventory.hpp"
#include "kernels/line_transform.hpp"

namespace halocline {

/// Mode k of n points is twice the sum over i of x[i] cos(pi k (i + 1/2) / n), or of x[i] sin(pi (k + 1) (i + 1/2) /
/// n). The inverse gives the points times 2 n. Plan it only where `cosine_pays`.
template <class Real>
std::unique_ptr<LineTransform<Real>> plan_cosine(Cpu& cpu, Basis basis, Direction direction, int length, Lines lines);
template <class Real>
std::unique_ptr<LineTransform<Real>> plan_cosine(Gpu& gpu, Basis basis, Direction direction, int length, Lines lines);

/// Whether there is one that beats a matmul: on such a GPU, or else on the CPU.
inline bool cosine_pays(const std::optional<GpuInfo>& gpu, int length, int value_bytes) {
  return gpu ? fits_line_fft(gpu->shared_bytes, length, value_bytes) : length >= 256 && has_small_factors(length);
}

}  // namespace halocline
