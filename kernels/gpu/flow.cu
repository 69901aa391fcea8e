#include "kernels/flow/control_ops.hpp"
#include "kernels/gpu/sweep.cuh"

namespace halocline {

using Backend = Gpu;
#include "kernels/flow/instances.inc"

}  // namespace halocline
