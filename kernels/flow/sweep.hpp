#pragma once

#include "kernels/flow/flow_view.hpp"
#include "kernels/loops.hpp"

namespace halocline {

/// Marches a tile of the flow's first Op::fields fields through `planes`, calling
/// op(neighbourhood, spacings, uniforms, offset, loaded) in every cell. `loaded` is op.load(offset), which reads
/// op.loaded_field(n) for every n below Op::loaded_fields; a GPU issues it early. The sweep reads the flow one plane to
/// either side of the range, and the potential one further above.
template <class Real, class Op>
void sweep(Cpu& cpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals);
template <class Real, class Op>
void sweep(Gpu& gpu, const FlowView<Real>& flow, const Op& op, Range planes, typename Op::Totals* totals);

}  // namespace halocline
