#include "kernels/flow/balance_ops.hpp"
#include "kernels/flow/stencil_ops.hpp"
#include "kernels/formula_ops.hpp"
#include "kernels/gpu/sweep.cuh"
#include "kernels/instances.hpp"
#include "kernels/lookahead_ops.hpp"

namespace halocline {

using Backend = Gpu;
using Real = double;
#define HALOCLINE_ANY_PRECISION
#include "kernels/flow/instances.inc"

}  // namespace halocline
