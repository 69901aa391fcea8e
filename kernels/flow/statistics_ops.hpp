// Running means of a flow. Sums over a periodic axis are taken over its Fourier modes, so that one pass over them gives
// the spectra and, by Parseval's identity, the covariances. See kernels/loops.hpp for the protocol.
#pragma once

#include "kernels/tally.hpp"

namespace halocline {

/// The velocity, the pressure and the temperature.
inline constexpr int max_variables = 5;

HALOCLINE_HD constexpr int pair_count(int variables) { return variables * (variables + 1) / 2; }

/// Calls body(pair, a, b) for every a <= b below N, by a and then by b.
template <int N, class Body>
HALOCLINE_HD void for_each_pair(Body&& body) {
  unrolled<N * N>([&](auto n) {
    constexpr int a = n / N;
    constexpr int b = n % N;
    if constexpr (a <= b) body(pair_count(N) - pair_count(N - a) + b - a, a, b);
  });
}

/// Turns a stack of [row][column] into one of [column][row]. An item is a few values of a row, in a tile. Each 32 items
/// lie eight wide and four high, so that a warp reads and writes whole sectors.
template <class Real>
struct Transpose {
  static constexpr int height = 16;
  static constexpr int lanes = 8;
  static constexpr int run = 8;

  const Real* from;
  Real* to;
  int rows;
  int columns;

  HALOCLINE_HD int tiles_down() const { return ceil_div(rows, height); }
  HALOCLINE_HD int tiles_across() const { return ceil_div(columns, lanes * run); }
  Index items(int layers) const { return Index{layers} * tiles_down() * tiles_across() * height * lanes; }

  HALOCLINE_HD void operator()(Index item) const {
    const auto tile = static_cast<int>(item / lanes / height);
    const Index row = Index{tile % tiles_down()} * height + item / lanes % height;
    const Index column = Index{tile / tiles_down() % tiles_across()} * lanes * run + item % lanes;
    const Index layer = Index{tile / tiles_down() / tiles_across()} * rows * columns;
    if (row >= rows) return;
    std::array<Real, run> values{};
    unrolled<run>([&](auto n) {
      if (column + n * lanes < columns) values[n] = from[layer + row * columns + column + n * lanes];
    });
    unrolled<run>([&](auto n) {
      if (column + n * lanes < columns) to[layer + (column + n * lanes) * rows + row] = values[n];
    });
  }
};

/// Copies pieces of lines, which follow each other, into lines that are longer. An item is a value.
template <class Real>
struct PlacePieces {
  const Real* pieces;
  Real* lines;
  int piece_length;
  int line_length;

  HALOCLINE_HD void operator()(Index item) const {
    lines[item / piece_length * line_length + item % piece_length] = pieces[item];
  }
};

/// A plane of modes cut into tiles: a band of lines, by a group of modes that lie `groups` apart. A line is a row, or
/// where the rows are modes too, the two of opposite wavenumbers.
struct ModeTiles {
  static constexpr int width = 8;

  int length;  // of the real rows
  int rows;
  bool across_rows;
  int band_lines;

  HALOCLINE_HD int modes() const { return length / 2 + 1; }
  HALOCLINE_HD int groups() const { return ceil_div(modes(), width); }
  HALOCLINE_HD int lines() const { return across_rows ? rows / 2 + 1 : rows; }
  HALOCLINE_HD int bands() const { return ceil_div(lines(), band_lines); }
  HALOCLINE_HD int rows_of(int line) const { return across_rows && line > 0 && 2 * line < rows ? 2 : 1; }

  /// The modes that one stands for, but none for the mean.
  HALOCLINE_HD double weight(int line, int mode) const {
    if (mode == 0) return across_rows && line > 0 ? 1 : 0;
    return mode >= modes() ? 0 : 2 * mode == length ? 1 : 2;
  }
};

/// Sums the products of N variables' modes over each tile, and their squares along both of its sides.
template <class Real, int N>
struct MultiplyModes {
  ModeTiles tiles;
  std::array<const Real*, max_variables> modes;  // [plane][row][mode], complex
  std::array<double, max_variables> scale;
  double* by_mode;  // [plane][variable][band][mode]
  double* by_line;  // [plane][variable][line][group], where the rows are modes
  double* by_tile;  // [plane][pair][band][group]

  /// Past the last mode it is another, so that no load waits for a branch.
  HALOCLINE_HD const Two<Real>* place(int variable, Index row, int mode) const {
    return reinterpret_cast<const Two<Real>*>(modes[variable]) + row + (mode < tiles.modes() ? mode : 0);
  }

  HALOCLINE_HD void operator()(Index item) const {
    const int groups = tiles.groups();
    const int bands = tiles.bands();
    const auto group = static_cast<int>(item % groups);
    const auto band = static_cast<int>(item / groups % bands);
    const Index plane = item / groups / bands;

    std::array<std::array<double, N>, ModeTiles::width> of_mode{};
    std::array<double, pair_count(N)> of_tile{};
    for (int line = band * tiles.band_lines; line < (band + 1) * tiles.band_lines && line < tiles.lines(); ++line) {
      std::array<double, N> of_line{};
      for (int side = 0; side < tiles.rows_of(line); ++side) {
        const Index row = (plane * tiles.rows + (side == 0 ? line : tiles.rows - line)) * tiles.modes();
        // The sums leave too few registers to have the row's loads in flight.
        unrolled<ModeTiles::width * N>([&](auto n) { prefetch(place(n % N, row, group + n / N * groups)); });
        unrolled<ModeTiles::width>([&](auto n) {
          const int mode = group + n * groups;
          std::array<Two<Real>, N> q;
          unrolled<N>([&](auto v) { q[v] = *place(v, row, mode); });
          const double weight = tiles.weight(line, mode);
          for_each_pair<N>([&](int pair, int a, int b) {
            const double product = weight * (double{q[a].first} * q[b].first + double{q[a].second} * q[b].second);
            of_tile[pair] += product;
            if (a != b) return;
            of_mode[n][a] += product;
            of_line[a] += product;
          });
        });
      }
      if (!tiles.across_rows) continue;
      unrolled<N>([&](auto v) {
        by_line[((plane * N + v) * tiles.lines() + line) * groups + group] = of_line[v] * scale[v] * scale[v];
      });
    }

    unrolled<ModeTiles::width * N>([&](auto both) {
      constexpr int n = both / N;
      constexpr int v = both % N;
      const int mode = group + n * groups;
      if (mode >= tiles.modes()) return;
      by_mode[((plane * N + v) * bands + band) * tiles.modes() + mode] = of_mode[n][v] * scale[v] * scale[v];
    });
    for_each_pair<N>([&](int pair, int a, int b) {
      by_tile[((plane * pair_count(N) + pair) * bands + band) * groups + group] = of_tile[pair] * scale[a] * scale[b];
    });
  }
};

/// The integral along z of each plane's first mode. An item is a plane.
template <class Real>
struct IntegrateFirstMode {
  using Totals = Tally<1, 0>;

  const Real* modes;
  Index plane_stride;
  const Real* widths;

  HALOCLINE_HD Totals operator()(Index plane) const { return {{double{modes[plane * plane_stride]} * widths[plane]}}; }
};

/// Sums [plane][outer][term][inner] over its terms, and gives that its share in the means [plane][outer][inner].
struct BlendSums {
  const double* parts;
  double* means;
  int terms;
  int inner;
  Index plane_size;    // outer by inner
  Index plane_stride;  // of the means
  double factor;
  double share;

  HALOCLINE_HD void operator()(Index item) const {
    const double* first = parts + item / inner * terms * inner + item % inner;
    double sum = 0;
    for (Index n = 0; n < terms; ++n) sum += read_only(first + n * inner);
    double& mean = means[item / plane_size * plane_stride + item % plane_size];
    // The first sample may meet any bits.
    mean = share == 1 ? factor * sum : mean + share * (factor * sum - mean);
  }
};

/// One variable's mean over the periodic axes, at each point of some planes: scale * value - offset.
template <class Real>
struct PointMeans {
  const Real* values;
  Index plane_stride;
  Index point_stride;
  double scale = 1;
  double offset = 0;
};

/// Gives a sample its share in the means and covariances of N variables. This is West's update, in which no two large
/// numbers cancel. An item is a point.
template <class Real, int N>
struct BlendMoments {
  std::array<PointMeans<Real>, max_variables> sample;
  const double* products;  // of the sample's departures from its own means: [plane][pair][point][term]
  int terms;
  double* moments;  // [plane][the means, then the pairs][point]
  Index points;
  double share;

  HALOCLINE_HD void operator()(Index item) const {
    const Index plane = item / points;
    const Index point = item % points;
    double* const first = moments + plane * (N + pair_count(N)) * points + point;
    std::array<double, N + pair_count(N)> moment;
    unrolled<N + pair_count(N)>([&](auto n) { moment[n] = first[n * points]; });
    std::array<double, pair_count(N)> within{};
    for (int term = 0; term < terms; ++term) {
      unrolled<pair_count(N)>([&](auto pair) {
        within[pair] += products[((plane * pair_count(N) + pair) * points + point) * terms + term];
      });
    }

    std::array<double, N> departure;
    unrolled<N>([&](auto v) {
      const PointMeans<Real>& q = sample[v];
      departure[v] = q.scale * q.values[plane * q.plane_stride + point * q.point_stride] - q.offset - moment[v];
      first[v * points] = moment[v] + share * departure[v];
    });
    for_each_pair<N>([&](int pair, int a, int b) {
      first[(N + pair) * points] =
          (1 - share) * (moment[N + pair] + share * departure[a] * departure[b]) + share * within[pair];
    });
  }
};

}  // namespace halocline
