// The few types and helpers that host and device code share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define HALOCLINE_HD __host__ __device__ __forceinline__
#define HALOCLINE_COLD __host__ __device__ __noinline__
#else
#define HALOCLINE_HD inline
#define HALOCLINE_COLD __attribute__((noinline))
#endif

namespace halocline {

class Cpu;
class Gpu;

/// Whether the code being compiled runs on a GPU.
#ifdef __CUDA_ARCH__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// Counts and offsets in a whole field. An index along one axis, or within one plane, is an int.
using Index = std::int64_t;
template <class Real>
using Vec = std::array<Real, 3>;
using Vec3 = Vec<double>;

inline constexpr int X = 0;
inline constexpr int Y = 1;
inline constexpr int Z = 2;
/// A flow's components are its velocity along X, Y and Z, and then this one.
inline constexpr int Temperature = 3;
/// Stands for a component where only its place matters: all but the velocity lie at the cell centres.
inline constexpr int Centres = Temperature;
inline constexpr int max_components = 4;

template <class T>
HALOCLINE_HD constexpr T ceil_div(T total, std::type_identity_t<T> part) {
  return (total + part - 1) / part;
}

template <class T>
HALOCLINE_HD constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

template <class Real>
HALOCLINE_HD Vec<Real> rounded(const Vec3& vector) {
  return {static_cast<Real>(vector[X]), static_cast<Real>(vector[Y]), static_cast<Real>(vector[Z])};
}

/// Two values that move as one, such as the parts of a complex number.
template <class Real>
struct alignas(2 * sizeof(Real)) Two {
  Real first;
  Real second;
};

struct Range {
  int begin = 0;
  int end = 0;

  HALOCLINE_HD int size() const { return end - begin; }
  HALOCLINE_HD bool contains(int i) const { return begin <= i && i < end; }
};

/// Part `part` of [0, count) cut into `parts` whose sizes differ by one at most.
HALOCLINE_HD Range share_of(int count, int part, int parts) {
  return {static_cast<int>(Index{count} * part / parts), static_cast<int>(Index{count} * (part + 1) / parts)};
}

/// Calls body(0) ... body(N - 1) with compile-time constants, so that small arrays stay in registers.
template <int N, class Body>
HALOCLINE_HD void unrolled(Body&& body) {
  if constexpr (N > 0) {
    unrolled<N - 1>(body);
    body(std::integral_constant<int, N - 1>{});
  }
}

/// Calls body(flag) with the flag as a compile-time constant.
template <class Body>
HALOCLINE_HD void with_flag(bool flag, Body body) {
  flag ? body(std::true_type{}) : body(std::false_type{});
}

/// Reads a value that the running kernel does not write.
template <class Real>
HALOCLINE_HD Real read_only(const Real* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// Starts a value on its way to a GPU's L2 cache. Unlike an early load, it holds no register meanwhile.
HALOCLINE_HD void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Keeps a GPU's compiler from deriving values from this one ahead of a loop, and holding them all in registers.
HALOCLINE_HD int opaque(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// The same, so that an address within a plane takes one instruction.
template <class T>
HALOCLINE_HD T* opaque(T* pointer) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(pointer));
#endif
  return pointer;
}

/// 1 / x to the last bit or so, for an x that is far from overflow and underflow.
HALOCLINE_HD double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  // A full division calls a routine for those extremes, which costs registers even where it never runs.
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

HALOCLINE_HD float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, x);
#else
  return 1 / x;
#endif
}

/// Returns what was there before.
HALOCLINE_HD Index atomic_increment(Index& count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1);
#else
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
#endif
}

HALOCLINE_HD int atomic_read(int& value) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile int*>(&value);
#else
  return std::atomic_ref(value).load(std::memory_order_relaxed);
#endif
}

/// Returns whether the value was `expected`, and so is replaced.
HALOCLINE_HD bool atomic_replace(int& value, int expected, int replacement) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&value, expected, replacement) == expected;
#else
  return std::atomic_ref(value).compare_exchange_strong(expected, replacement, std::memory_order_relaxed);
#endif
}

}  // namespace halocline
