// Compiles a loop for one operation. The including file names its `Backend` and its `Real`.
#pragma once

#define HALOCLINE_CELLS(...) \
  template void for_each_cell(Backend&, const GridView<Real>&, const __VA_ARGS__&, __VA_ARGS__::Totals*)
#define HALOCLINE_TALLY(...) template void for_each(Backend&, Index, const __VA_ARGS__&, __VA_ARGS__::Totals*)
#define HALOCLINE_ITEMS(...) template void for_each(Backend&, Index, const __VA_ARGS__&)
