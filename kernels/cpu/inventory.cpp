#include "kernels/inventory.hpp"

namespace halocline {

GpuInventory list_gpus() { return {{}, "this build has no CUDA"}; }

}  // namespace halocline
