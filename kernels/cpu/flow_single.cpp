#include "kernels/cpu/sweep.hpp"
#include "kernels/flow/balance_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "kernels/formula_ops.hpp"
#include "kernels/instances.hpp"

namespace halocline {

using Backend = Cpu;
using Real = float;
#include "kernels/flow/instances.inc"

}  // namespace halocline
