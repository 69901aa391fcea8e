#include "solver/case/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace halocline {
namespace {

constexpr Index max_axis_cells = 1 << 24;
/// Kernels count within a plane in 32 bits, and a spectral plane can be twice a real one.
constexpr Index max_plane_cells = (1 << 30) - 1;
/// A walled x or y axis has dense matrices, and LAPACK counts their entries in 32 bits.
constexpr Index max_matrix_cells = 32768;

/// Maps s from 0 to 1 onto the fraction of the axis's length.
using Mapping = std::function<double(double)>;

/// Null for a uniform axis.
Mapping read_stretch(const Node& stretch) {
  const Formula formula = stretch.formula({"s"});
  if (formula.is_constant()) {
    const double a = stretch.non_negative();
    if (a == 0) return nullptr;
    return [a](double s) { return (1 + std::tanh(a * (2 * s - 1)) / std::tanh(a)) / 2; };
  }
  Mapping mapping = [at = std::make_shared<Formula::Evaluator>(formula)](double s) { return (*at)({s}); };
  constexpr double tolerance = 1e-9;
  if (!(std::abs(mapping(0)) < tolerance && std::abs(mapping(1) - 1) < tolerance)) {
    stretch.must_be("a formula that is 0 at s = 0 and 1 at s = 1");
  }
  return mapping;
}

void place_faces(Axis& axis, int cells, double origin, const Node& size, const std::optional<Node>& stretch) {
  const double length = size.positive();
  const Mapping mapping = stretch ? read_stretch(*stretch) : nullptr;
  if (mapping && axis.periodic) stretch->must_be("0 or absent, because this axis is periodic");
  axis.uniform = !mapping;
  axis.faces.resize(cells + 1);
  for (int i = 0; i <= cells; ++i) {
    const double s = static_cast<double>(i) / cells;
    axis.faces[i] = origin + length * (mapping && i > 0 && i < cells ? mapping(s) : s);
  }
  const double round_off = 32 * std::numeric_limits<double>::epsilon() * (std::abs(origin) + length);
  axis.symmetric =
      std::equal(axis.faces.begin(), axis.faces.end(), axis.faces.rbegin(), [&](double face, double image) {
        return std::abs((face - axis.faces.front()) - (axis.faces.back() - image)) <= round_off;
      });
  // Thinner cells than this are mostly round-off.
  const double min_width = 1e-12 * (std::abs(origin) + length);
  if (std::ranges::adjacent_find(axis.faces, [&](double a, double b) { return !(b - a > min_width); }) !=
      axis.faces.end()) {
    (mapping ? *stretch : size).must_be("such that faces rise and every cell is wider than 1e-12 of its coordinates");
  }
}

bool is_periodic(const Node& boundary, const Grid& grid, int axis) {
  const auto both = boundary.find(grid.axis_name(axis));
  if (!both || both->is_table() || both->word({"periodic", "no-slip", "free-slip", "outflow"}) != "periodic") {
    return false;
  }
  for (const int end : {0, 1}) {
    if (const auto face = boundary.find(grid.face_name({axis, end}))) {
      face->fail(fmt::format("cannot be given, because {} is \"periodic\"", both->key()));
    }
  }
  return true;
}

}  // namespace

Node::Names axis_names(const Grid& grid) {
  Node::Names names;
  for (const int d : grid.named_axes()) names.push_back(grid.axis_name(d));
  return names;
}

Node::Names variables_of(const Grid& grid) {
  return grid.dimensions == 3 ? Node::Names{"x", "y", "z", "t"} : Node::Names{"x", "", "y", "t"};
}

std::vector<std::pair<int, Node>> by_axis(const Node& list, const Grid& grid) {
  const std::vector<int> axes = grid.named_axes();
  std::vector<std::pair<int, Node>> items;
  for (const Node& item : list.list(axes.size(), axes.size())) items.emplace_back(axes[items.size()], item);
  return items;
}

toml::array zeros(const Grid& grid) { return grid.dimensions == 3 ? toml::array{0, 0, 0} : toml::array{0, 0}; }

Node boundary_of(const Node& root, const Grid& grid) {
  Node::Names faces;
  for (const int d : grid.named_axes()) {
    faces.insert(faces.end(), {grid.axis_name(d), grid.face_name({d, 0}), grid.face_name({d, 1})});
  }
  return root.section("boundary").with_keys(faces, {"through"});
}

Grid read_grid(const Node& root) {
  const Node table = root.section("grid").with_keys({"cells", "size", "origin", "stretch"});
  const Node cells = table.require("cells", "the cell counts, such as [64, 64, 64]");
  Grid grid;
  grid.dimensions = static_cast<int>(cells.list(2, 3).size());
  const auto sizes = by_axis(table.require("size", "the lengths of the box, such as [1, 1, 1]"), grid);
  const auto origins = by_axis(table.get("origin", zeros(grid)), grid);
  const Node stretch = table.section("stretch").with_keys(axis_names(grid));
  const Node boundary = boundary_of(root, grid);

  for (int n = 0; const auto& [d, count] : by_axis(cells, grid)) {
    Axis& axis = grid.axes[d];
    axis.periodic = is_periodic(boundary, grid, d);
    const Index most = d == Z || axis.periodic ? max_axis_cells : max_matrix_cells;
    place_faces(axis, static_cast<int>(count.integer(d == Z ? min_slab_planes : 1, most)), origins[n].second.number(),
                sizes[n].second, stretch.find(grid.axis_name(d)));
    ++n;
  }
  if (Index{grid.axes[X].cells()} * grid.axes[Y].cells() > max_plane_cells) {
    cells.must_be(fmt::format("such that an x-y plane has at most {} cells", max_plane_cells));
  }
  return grid;
}

}  // namespace halocline
