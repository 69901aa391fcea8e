// FFTW's functions, by precision.
#pragma once

#include <fftw3.h>

#include <stdexcept>

#include "kernels/handle.hpp"

namespace halocline {

template <class Real>
struct Fftw;

template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  using Plan = Handle<fftw_plan, fftw_destroy_plan>;
  static constexpr auto plan_forward = fftw_plan_many_dft_r2c;
  static constexpr auto plan_inverse = fftw_plan_many_dft_c2r;
  static constexpr auto plan_real = fftw_plan_r2r_1d;
  static constexpr auto forward = fftw_execute_dft_r2c;
  static constexpr auto inverse = fftw_execute_dft_c2r;
  static constexpr auto real = fftw_execute_r2r;
};

template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  using Plan = Handle<fftwf_plan, fftwf_destroy_plan>;
  static constexpr auto plan_forward = fftwf_plan_many_dft_r2c;
  static constexpr auto plan_inverse = fftwf_plan_many_dft_c2r;
  static constexpr auto plan_real = fftwf_plan_r2r_1d;
  static constexpr auto forward = fftwf_execute_dft_r2c;
  static constexpr auto inverse = fftwf_execute_dft_c2r;
  static constexpr auto real = fftwf_execute_r2r;
};

/// A plan chosen by timing could differ after a restart, and with it the last bits.
inline constexpr unsigned fftw_effort = FFTW_ESTIMATE;

template <class Plan>
Plan checked(Plan plan) {
  if (plan == nullptr) throw std::runtime_error("FFTW could not make a plan");
  return plan;
}

}  // namespace halocline
