#include "kernels/gpu/gpu.hpp"
#include "tests/bench/link_kernels.hpp"

namespace halocline {
namespace {

__device__ std::uint64_t now() {
  std::uint64_t nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void stamp_kernel(std::uint64_t* nanoseconds) { *nanoseconds = now(); }

__global__ void hold_kernel(const std::uint64_t* stamp, std::uint64_t nanoseconds) {
  while (now() < *stamp + nanoseconds) __nanosleep(200);
}

__global__ void repeat_kernel(Word* values, std::size_t size, std::size_t period) {
  for (std::size_t n = period + threadIdx.x; n < size; n += blockDim.x) values[n] = values[n % period];
}

}  // namespace

void stamp(cudaStream_t stream, std::uint64_t* nanoseconds) {
  stamp_kernel<<<1, 1, 0, stream>>>(nanoseconds);
  check(cudaGetLastError(), "note the time");
}

void hold(cudaStream_t stream, const std::uint64_t* stamp, double seconds) {
  hold_kernel<<<1, 1, 0, stream>>>(stamp, static_cast<std::uint64_t>(1e9 * seconds));
  check(cudaGetLastError(), "hold a stream");
}

void repeat(cudaStream_t stream, std::span<Word> values, std::size_t period) {
  repeat_kernel<<<1, 256, 0, stream>>>(values.data(), values.size(), period);
  check(cudaGetLastError(), "repeat some values");
}

}  // namespace halocline
