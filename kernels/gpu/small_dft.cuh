// Fourier transforms of a few complex numbers in registers, unrolled at compile time.
#pragma once

#include <numbers>

#include "kernels/portable.hpp"

namespace halocline {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  HALOCLINE_HD Complex conjugate() const { return {re, -im}; }
  HALOCLINE_HD Complex times_i() const { return {-im, re}; }
  HALOCLINE_HD friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  HALOCLINE_HD friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  HALOCLINE_HD friend Complex operator*(Real factor, Complex a) { return {factor * a.re, factor * a.im}; }
  HALOCLINE_HD friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

template <class Real>
__device__ __forceinline__ Complex<Real> read_only(const Complex<Real>* address) {
  const auto parts = __ldg(reinterpret_cast<const std::conditional_t<sizeof(Real) == 8, double2, float2>*>(address));
  return {parts.x, parts.y};
}

/// cos(2 pi part / whole), by its series: std::cos is not constexpr before C++26.
consteval double cosine_series(int part, int whole) {
  const long double angle = 2 * std::numbers::pi_v<long double> * (part % whole) / whole;
  long double sum = 0;
  for (int n = 48; n > 0; n -= 2) sum = 1 - sum * angle * angle / (n * (n - 1));
  return static_cast<double>(sum);
}

template <int Part, int Whole>
inline constexpr double cosine_of_turn = cosine_series(Part, Whole);

/// exp(-2 pi i Part / Whole).
template <class Real, int Part, int Whole>
HALOCLINE_HD Complex<Real> root_of_unity() {
  return {static_cast<Real>(cosine_of_turn<Part, Whole>),
          static_cast<Real>(cosine_of_turn<4 * Part + Whole, 4 * Whole>)};
}

template <class Real, std::size_t N>
using Complexes = std::array<Complex<Real>, N>;

/// From the definition, but a point and its mirror image share their products.
template <class Real, std::size_t N>
HALOCLINE_HD Complexes<Real, N> dft_of_odd_length(const Complexes<Real, N>& x) {
  Complexes<Real, N> modes;
  modes[0] = x[0];
  unrolled<N / 2>([&](auto before_k) {
    constexpr int k = before_k + 1;
    modes[0] = modes[0] + (x[k] + x[N - k]);
    Complex<Real> even = x[0];
    Complex<Real> odd;
    unrolled<N / 2>([&](auto before_n) {
      constexpr int n = before_n + 1;
      const Complex<Real> root = root_of_unity<Real, k * n, N>();
      const Complex<Real> term = root.im * (x[n] - x[N - n]);
      even = even + root.re * (x[n] + x[N - n]);
      odd = n == 1 ? term : odd + term;
    });
    modes[k] = even + odd.times_i();
    modes[N - k] = even - odd.times_i();
  });
  return modes;
}

/// Mode k is the sum over n of x[n] exp(-2 pi i k n / N).
template <class Real, std::size_t N>
HALOCLINE_HD Complexes<Real, N> small_dft(const Complexes<Real, N>& x) {
  constexpr int first = N % 2 == 0 ? 2 : N % 3 == 0 ? 3 : N;
  constexpr int rest = N / first;
  if constexpr (N == 2) {
    return {x[0] + x[1], x[0] - x[1]};
  } else if constexpr (rest == 1) {
    return dft_of_odd_length(x);
  } else {
    // Cooley and Tukey's split: transforms of `first` points that are `rest` apart, a turn, and those of `rest` points.
    std::array<Complexes<Real, rest>, first> parts;
    unrolled<rest>([&](auto n) {
      Complexes<Real, first> some;
      unrolled<first>([&](auto m) { some[m] = x[m * rest + decltype(n)::value]; });
      some = small_dft(some);
      unrolled<first>([&](auto k) {
        constexpr int turn = k * decltype(n)::value;
        parts[k][n] = turn == 0       ? some[k]
                      : 4 * turn == N ? Complex<Real>{some[k].im, -some[k].re}
                                      : some[k] * root_of_unity<Real, turn, N>();
      });
    });
    Complexes<Real, N> modes;
    unrolled<first>([&](auto k) {
      const Complexes<Real, rest> some = small_dft(parts[k]);
      unrolled<rest>([&](auto m) { modes[k + first * m] = some[m]; });
    });
    return modes;
  }
}

}  // namespace halocline
