#include "kernels/cpu/conduct.hpp"
#include "kernels/heat/balance_ops.hpp"
#include "kernels/heat/body_ops.hpp"
#include "kernels/heat/gauge_ops.hpp"
#include "kernels/heat/step_ops.hpp"
#include "kernels/heat/tabulated_step.hpp"
#include "kernels/instances.hpp"

namespace halocline {

using Backend = Cpu;
using Real = double;
#include "kernels/heat/instances.inc"

}  // namespace halocline
