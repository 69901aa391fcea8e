// The sweeps of a solid, compiled once for each back end. The including file names it `Backend`.
// What a solid shares with a flow, such as formulas and integrals in double, is in kernels/flow/instances.inc.
#define HALOCLINE_CONDUCT(Op) \
  template void conduct(Backend&, const Conductor&, const Op::Stored*, const Op&, Range, Op::Totals*)

HALOCLINE_CONDUCT(EulerStep<float>);
HALOCLINE_CONDUCT(EulerStep<double>);
HALOCLINE_CONDUCT(Residual<float>);
HALOCLINE_CONDUCT(Residual<double>);
HALOCLINE_CONDUCT(MeasureProposal<double>);
HALOCLINE_CONDUCT(Relax);
HALOCLINE_CONDUCT(Defect);
HALOCLINE_CONDUCT(KeepSinks);

HALOCLINE_CELLS(Integral<float>);
HALOCLINE_CELLS(KeepField<float>);
HALOCLINE_CELLS(MeasureOverlap);
HALOCLINE_TALLY(MeasureStiffness);
HALOCLINE_TALLY(MeasureFloating);
HALOCLINE_TALLY(MeasureWalls<float>);
HALOCLINE_TALLY(MeasureWalls<double>);
HALOCLINE_ITEMS(ReadCells<SolidReader<float>>);
HALOCLINE_ITEMS(ReadCells<SolidReader<double>>);
HALOCLINE_ITEMS(Assign<Tally<1, 0>>);
HALOCLINE_ITEMS(Tick);
HALOCLINE_ITEMS(KeepStep<float>);
HALOCLINE_ITEMS(KeepStep<double>);
HALOCLINE_ITEMS(StartStage);
HALOCLINE_ITEMS(BeginSolve);
HALOCLINE_ITEMS(Judge);
HALOCLINE_ITEMS(Descend);
HALOCLINE_ITEMS(AddField);
HALOCLINE_ITEMS(Weigh);
HALOCLINE_ITEMS(AddQuotient);
HALOCLINE_ITEMS(ClearWherePositive);
