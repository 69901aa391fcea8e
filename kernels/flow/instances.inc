// The kernels of a flow, compiled once for each back end and precision. The including file names them `Backend` and
// `Real`.
#define HALOCLINE_SWEEP(...) \
  template void sweep(Backend&, const FlowView<Real>&, const __VA_ARGS__&, Range, __VA_ARGS__::Totals*)

HALOCLINE_SWEEP(RungeKuttaStage<Real, 0, false, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 1, false, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 2, false, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 0, true, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 1, true, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 2, true, false>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 0, false, true>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 1, false, true>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 2, false, true>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 0, true, true>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 1, true, true>);
HALOCLINE_SWEEP(RungeKuttaStage<Real, 2, true, true>);
HALOCLINE_SWEEP(MeasureFlow<Real>);
HALOCLINE_SWEEP(MeasureRates<Real, false>);
HALOCLINE_SWEEP(MeasureRates<Real, true>);
HALOCLINE_SWEEP(SampleVelocity<Real>);
HALOCLINE_SWEEP(SampleAcceleration<Real, false>);
HALOCLINE_SWEEP(SampleAcceleration<Real, true>);
HALOCLINE_SWEEP(SampleRotation<Real>);
HALOCLINE_CELLS(Divergence<Real>);
HALOCLINE_CELLS(Integral<Real>);
HALOCLINE_CELLS(AddConstant<Real>);
HALOCLINE_CELLS(KeepField<Real>);
HALOCLINE_CELLS(UpdatePressure<Real, X>);
HALOCLINE_CELLS(UpdatePressure<Real, Z>);
HALOCLINE_CELLS(PressureMoments<Real>);
HALOCLINE_TALLY(MeasureFlux<Real>);
HALOCLINE_TALLY(MeasureFace<Real>);
HALOCLINE_TALLY(MeasureOutlet<Real>);
HALOCLINE_ITEMS(AddBoundaryValues<Real>);
HALOCLINE_ITEMS(ReadCells<FlowReader<Real>>);
HALOCLINE_ITEMS(ReadCells<FieldReader<Real>>);
HALOCLINE_ITEMS(StartOutlet<Real>);
HALOCLINE_ITEMS(AdvanceOutlet<Real>);
HALOCLINE_ITEMS(CorrectFlux<Real>);
HALOCLINE_ITEMS(SampleFormula<Real, formula_lanes<Backend>>);

#ifdef HALOCLINE_ANY_PRECISION
HALOCLINE_TALLY(ProbeFormula);
HALOCLINE_ITEMS(HeedFormula);
HALOCLINE_ITEMS(TabulateParts);
HALOCLINE_ITEMS(BeginStep);
HALOCLINE_ITEMS(EndStep);
HALOCLINE_ITEMS(HoldBulkVelocity);
HALOCLINE_ITEMS(BeginOutletStage);
HALOCLINE_ITEMS(BalanceOutlets);
HALOCLINE_ITEMS(BalanceGivenFluxes);
#endif
