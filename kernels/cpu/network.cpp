#include "kernels/cpu/loops.hpp"
#include "kernels/heat/conductor.hpp"
#include "kernels/instances.hpp"
#include "kernels/network/coarsening_ops.hpp"
#include "kernels/network/cycle_ops.hpp"

namespace halocline {

using Backend = Cpu;
#include "kernels/network/instances.inc"

}  // namespace halocline
