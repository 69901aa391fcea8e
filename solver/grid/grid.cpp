#include "solver/grid/grid.hpp"

#include <algorithm>
#include <cmath>

namespace halocline {

double Axis::width(int i) const {
  // Differences of the faces would vary in their last bits, and a cell would not equal its periodic image.
  if (uniform) return length() / cells();
  int inside = source(i);
  // Nor would it equal its mirror image, as a folded transform assumes.
  if (symmetric) inside = std::min(inside, cells() - 1 - inside);
  return faces[inside + 1] - faces[inside];
}

double Axis::min_width() const {
  double least = width(0);
  for (int i = 1; i < cells(); ++i) least = std::min(least, width(i));
  return least;
}

int Axis::cell_at(double place) const {
  return static_cast<int>(std::upper_bound(faces.begin() + 1, faces.end() - 1, place) - faces.begin()) - 1;
}

Bracket Axis::bracket(double place, bool on_faces) const {
  const int cell = cell_at(place);
  const double from_centre = place - position(cell, false);
  const int lower = on_faces || from_centre < 0 ? cell - 1 : cell;
  const double weight = on_faces ? from_centre / width(cell) + 0.5 : from_centre / gap(lower) + (cell - lower);
  return {periodic ? std::array{source(lower), source(lower + 1)} : std::array{lower, lower + 1}, weight};
}

bool Axis::matches(const Axis& other) const {
  const double tolerance = 1e-12 * (std::abs(faces.front()) + length());
  return periodic == other.periodic &&
         std::ranges::equal(faces, other.faces, [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

std::vector<Face> Grid::faces() const {
  std::vector<Face> all;
  for (const int d : named_axes()) {
    if (!axes[d].periodic) all.insert(all.end(), {{d, 0}, {d, 1}});
  }
  return all;
}

bool Grid::matches(const Grid& other) const {
  return dimensions == other.dimensions && std::ranges::equal(axes, other.axes, &Axis::matches);
}

}  // namespace halocline
