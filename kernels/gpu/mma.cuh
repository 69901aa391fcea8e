// A warp's FP64 matrix instruction. Lane 4 g + t holds these elements:
//   left (16 x 8):  (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)
//   right (8 x 8):  (t, g), (t + 4, g)
//   sum (16 x 8):   (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)
#pragma once

namespace halocline {

/// (8 x 4) * (4 x 8), the only shape of sm_80. sm_75 has no FP64 tensor cores, and passes the elements by shuffles.
__device__ __forceinline__ void mma_8x8x4(double& sum0, double& sum1, double left, double right) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
               : "+d"(sum0), "+d"(sum1)
               : "d"(left), "d"(right));
#else
  constexpr unsigned warp = 0xffffffff;
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
#pragma unroll 1
  for (int k = 0; k < 4; ++k) {
    const double factor = __shfl_sync(warp, left, 4 * g + k);
    sum0 += factor * __shfl_sync(warp, right, 8 * t + k);
    sum1 += factor * __shfl_sync(warp, right, 8 * t + 4 + k);
  }
#endif
}

/// sum += left * right.
__device__ __forceinline__ void mma_16x8x8(double (&sum)[4], const double (&left)[4], const double (&right)[2]) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
               : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
               : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[0]), "d"(right[1]));
#else
  mma_8x8x4(sum[0], sum[1], left[0], right[0]);
  mma_8x8x4(sum[2], sum[3], left[1], right[0]);
  mma_8x8x4(sum[0], sum[1], left[2], right[1]);
  mma_8x8x4(sum[2], sum[3], left[3], right[1]);
#endif
}

}  // namespace halocline
