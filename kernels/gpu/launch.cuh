#pragma once

#include "kernels/gpu/gpu.hpp"
#include "kernels/portable.hpp"

namespace halocline {

/// An H100's. Work is cut up for that card on every card, so that sums keep their order.
inline constexpr int nominal_multiprocessors = 132;

struct LaunchShape {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
};

template <class Kernel, class... Arguments>
void launch(Gpu& gpu, Kernel kernel, LaunchShape shape, const Arguments&... arguments) {
  if (shape.blocks == 0) return;
  if (shape.shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes),
          "reserve shared memory");
  }
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, gpu.stream()>>>(arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

/// The assembler moves nothing across a profiler event, which has no other effect.
__device__ __forceinline__ void keep_order() { asm volatile("pmevent 0;" ::: "memory"); }

template <class Op>
__global__ void visit_items(Index count, const __grid_constant__ Op op) {
  const Index item = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item < count) op(item);
}

template <class Op>
void for_each(Gpu& gpu, Index count, const Op& op) {
  constexpr int threads = 128;
  launch(gpu, visit_items<Op>, {ceil_div(count, threads), threads}, count, op);
}

}  // namespace halocline
