#pragma once

#include "kernels/fft.hpp"

namespace halocline {

/// By our own kernels, which need no work space. `fits_line_fft` must hold for each axis that it transforms.
/// A `library` that is given does all that is not fused.
template <class Real>
std::unique_ptr<RealFft<Real>> plan_tiled_fft(Gpu& gpu, FftShape shape, std::unique_ptr<RealFft<Real>> library);

}  // namespace halocline
