#include "kernels/inventory.hpp"

#include <fmt/format.h>

#include "gpu_architectures.hpp"
#include "kernels/gpu/gpu.hpp"

namespace halocline {
namespace {

/// The form that nvidia-smi prints.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int n = 0; n < 16; ++n) {
    if (n == 0 || n == 4 || n == 6 || n == 8 || n == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[n]));
  }
  return text;
}

}  // namespace

GpuInfo describe_gpu(int ordinal) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, ordinal), "read a GPU's properties");
  return {gpu.name,           uuid_text(gpu.uuid),        gpu.major,          gpu.minor, gpu.multiProcessorCount,
          gpu.totalGlobalMem, gpu.sharedMemPerBlockOptin, Gpu::partials_bytes};
}

GpuInventory list_gpus() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "read the driver's version");
  if (driver == 0) return {{}, "no NVIDIA driver is installed"};
  GpuInventory inventory{{}, "", driver, CUDART_VERSION, {HALOCLINE_GPU_ARCHITECTURES}};
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    inventory.why_none = cudaGetErrorString(status);
    return inventory;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) inventory.gpus.push_back(describe_gpu(ordinal));
  return inventory;
}

std::size_t free_gpu_bytes(int ordinal) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaSetDevice(ordinal), "select the GPU");
  check(cudaMemGetInfo(&free, &total), "read the free memory");
  return free;
}

}  // namespace halocline
