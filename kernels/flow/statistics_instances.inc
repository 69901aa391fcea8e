// The kernels of a flow's statistics, compiled once for each back end. The including file names it `Backend`.
#define HALOCLINE_STATISTICS(...)                   \
  HALOCLINE_ITEMS(Transpose<__VA_ARGS__>);          \
  HALOCLINE_ITEMS(PlacePieces<__VA_ARGS__>);        \
  HALOCLINE_ITEMS(MultiplyModes<__VA_ARGS__, 1>);   \
  HALOCLINE_ITEMS(MultiplyModes<__VA_ARGS__, 3>);   \
  HALOCLINE_ITEMS(MultiplyModes<__VA_ARGS__, 4>);   \
  HALOCLINE_ITEMS(MultiplyModes<__VA_ARGS__, 5>);   \
  HALOCLINE_TALLY(IntegrateFirstMode<__VA_ARGS__>); \
  HALOCLINE_ITEMS(BlendMoments<__VA_ARGS__, 3>);    \
  HALOCLINE_ITEMS(BlendMoments<__VA_ARGS__, 4>);    \
  HALOCLINE_ITEMS(BlendMoments<__VA_ARGS__, 5>)

HALOCLINE_STATISTICS(float);
HALOCLINE_STATISTICS(double);
HALOCLINE_ITEMS(BlendSums);
