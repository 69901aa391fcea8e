#include "kernels/cpu/loops.hpp"
#include "kernels/flow/statistics_ops.hpp"
#include "kernels/instances.hpp"

namespace halocline {

using Backend = Cpu;
#include "kernels/flow/statistics_instances.inc"

}  // namespace halocline
