// The instructions of compute capability 9.0 that the folded matmul uses.
#pragma once

#include <cstdint>

#include "kernels/gpu/launch.cuh"

namespace halocline {

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts a copy to shared memory.
template <int Bytes>
__device__ __forceinline__ void copy_async(void* to, const void* from) {
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from), "n"(Bytes));
  }
}

/// Orders the copy engine after this thread's reads and writes of shared memory, which a barrier alone does not.
__device__ __forceinline__ void fence_for_copy_engine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// A barrier in shared memory at which arriving and waiting are apart. Its rounds count from 0.
class SplitBarrier {
 public:
  __device__ void expect(int threads) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(&state_)), "r"(threads) : "memory");
    fence_for_copy_engine();
  }

  /// Says that this thread has read what a later copy may overwrite. Without the fence, both would overtake the loads
  /// that are still queued. It is kept behind the products that use those, where it has none to wait for.
  __device__ void arrive() {
    keep_order();
    fence_for_copy_engine();
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(&state_)) : "memory");
  }

  /// Arrives once the copies that this thread has started are done.
  __device__ void arrive_after_copies() {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(&state_)) : "memory");
  }

  /// Has the copy engine bring a block to shared memory. The round lasts until it is there.
  __device__ void copy_whole(void* to, const void* from, int bytes) {
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(shared_address(&state_)), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(&state_))
                 : "memory");
  }

  __device__ void wait(unsigned round) {
    for (int is_done = 0; is_done == 0;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                   : "=r"(is_done)
                   : "r"(shared_address(&state_)), "r"(round % 2)
                   : "memory");
    }
  }

 private:
  std::uint64_t state_;
};

/// sum += left * right on the tensor cores, by a whole warp. Lane 4 g + t holds these elements:
///   left (16 x 8):  (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)
///   right (8 x 8):  (t, g), (t + 4, g)
///   sum (16 x 8):   (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)
__device__ __forceinline__ void mma_16x8x8(double (&sum)[4], const double (&left)[4], const double (&right)[2]) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
               : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
               : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[0]), "d"(right[1]));
}

}  // namespace halocline
