#include "kernels/cpu/sweep.hpp"
#include "kernels/flow/control_ops.hpp"

namespace halocline {

using Backend = Cpu;
#include "kernels/flow/instances.inc"

}  // namespace halocline
