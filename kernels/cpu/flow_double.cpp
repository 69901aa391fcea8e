#include "kernels/cpu/sweep.hpp"
#include "kernels/flow/balance_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "kernels/formula_ops.hpp"
#include "kernels/instances.hpp"
#include "kernels/lookahead_ops.hpp"

namespace halocline {

using Backend = Cpu;
using Real = double;
#define HALOCLINE_ANY_PRECISION
#include "kernels/flow/instances.inc"

}  // namespace halocline
