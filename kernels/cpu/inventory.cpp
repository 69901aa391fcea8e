#include "kernels/inventory.hpp"

namespace halocline {

GpuInventory list_gpus() { return {{}, "this build has no CUDA"}; }

std::size_t free_gpu_bytes(int /*ordinal*/) { return 0; }

}  // namespace halocline
