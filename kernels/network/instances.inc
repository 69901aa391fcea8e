// The kernels of multigrid, compiled once for each back end. The including file names it `Backend`.
#define HALOCLINE_COARSENING(Network)        \
  HALOCLINE_TALLY(FindTraits<Network>);      \
  HALOCLINE_ITEMS(JoinNodes<Network>);       \
  HALOCLINE_ITEMS(PlaceAggregates<Network>); \
  HALOCLINE_ITEMS(ConnectAggregates<Network>)

HALOCLINE_COARSENING(CellNetwork);
HALOCLINE_COARSENING(Graph);
HALOCLINE_ITEMS(MarkRoots);
HALOCLINE_ITEMS(NumberParents);
HALOCLINE_ITEMS(ListMembers);
HALOCLINE_TALLY(AdoptGhosts);
HALOCLINE_ITEMS(RenumberEdges);
HALOCLINE_ITEMS(ShiftStarts);

HALOCLINE_ITEMS(OnGraph<Relax>);
HALOCLINE_ITEMS(OnGraph<Defect>);
HALOCLINE_ITEMS(OnGraph<Deflate>);
HALOCLINE_ITEMS(OnGraph<KeepDiagonal>);
HALOCLINE_TALLY(OnGraph<MeasureProposal<float>>);
HALOCLINE_ITEMS(Restrict<float>);
HALOCLINE_ITEMS(Restrict<double>);
HALOCLINE_ITEMS(Prolong<float>);
HALOCLINE_ITEMS(Prolong<double>);
HALOCLINE_ITEMS(ChooseStep);
HALOCLINE_ITEMS(CombineSteps);
