// The tridiagonal kernels, compiled once for each back end. The including file names it `Backend`.
template void condense(Backend&, const Tridiagonals<float>&, Segment<double>*);
template void solve_segments(Backend&, const Tridiagonals<float>&, const Neighbours<double>*);
template void condense(Backend&, const Tridiagonals<double>&, Segment<double>*);
template void solve_segments(Backend&, const Tridiagonals<double>&, const Neighbours<double>*);
template void condense(Backend&, const Tridiagonals<Two<float>>&, Segment<Pair>*);
template void solve_segments(Backend&, const Tridiagonals<Two<float>>&, const Neighbours<Pair>*);
template void condense(Backend&, const Tridiagonals<Pair>&, Segment<Pair>*);
template void solve_segments(Backend&, const Tridiagonals<Pair>&, const Neighbours<Pair>*);
template void for_each(Backend&, Index, const JoinSegments<double>&);
template void for_each(Backend&, Index, const JoinSegments<Pair>&);
