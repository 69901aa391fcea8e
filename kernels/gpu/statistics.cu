#include "kernels/flow/statistics_ops.hpp"
#include "kernels/gpu/loops.cuh"
#include "kernels/instances.hpp"

namespace halocline {

using Backend = Gpu;
#include "kernels/flow/statistics_instances.inc"

}  // namespace halocline
