// The flow's kernels, compiled once for each back end. The including file names it `Backend`.
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<0, UniformForce>&, Range, NoTally*);
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<1, UniformForce>&, Range, NoTally*);
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<2, UniformForce>&, Range, RateTally*);
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<0, ForceField>&, Range, NoTally*);
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<1, ForceField>&, Range, NoTally*);
template void sweep(Backend&, const VelocityView&, const RungeKuttaStage<2, ForceField>&, Range, RateTally*);
template void sweep(Backend&, const VelocityView&, const MeasureFlow&, Range, MeasureFlow::Totals*);
template void sweep(Backend&, const VelocityView&, const SampleVelocity&, Range, NoTally*);
template void for_each_cell(Backend&, const GridView&, const Divergence&, Divergence::Totals*);
template void for_each_cell(Backend&, const GridView&, const Integral&, Integral::Totals*);
template void for_each(Backend&, Index, const BeginStep&);
template void for_each(Backend&, Index, const EndStep&);
template void for_each(Backend&, Index, const HoldBulkVelocity&);
