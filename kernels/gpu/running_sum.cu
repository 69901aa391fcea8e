#include <cub/device/device_scan.cuh>

#include "kernels/buffer.hpp"
#include "kernels/gpu/gpu.hpp"
#include "kernels/loops.hpp"

namespace halocline {

void running_sum(Gpu& gpu, std::span<Index> values) {
  std::size_t bytes = 0;
  const auto scan = [&](void* work) {
    check(cub::DeviceScan::ExclusiveSum(work, bytes, values.data(), values.size(), gpu.stream()), "sum a list");
  };
  scan(nullptr);
  if (bytes <= Gpu::partials_bytes) return scan(gpu.partials());
  scan(Buffer<Gpu, std::byte>(gpu, static_cast<Index>(bytes)).data());
}

}  // namespace halocline
