#include "solver/case/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>

#include "comm/errors.hpp"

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

/// `size` is where the length comes from.
void place_faces(Axis& axis, int cells, double origin, double length, const Node& size,
                 const std::optional<Node>& stretch) {
  if (!std::isfinite(origin + length)) size.must_be("such that the box is finite");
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

bool is_periodic(const Node& root, const Grid& grid, int axis) {
  const Node boundary = boundary_of(root, grid);
  const bool is_solid = root.get("equation", "").is_word("heat");
  const auto both = boundary.find(grid.axis_name(axis));
  if (!both || both->is_table()) return false;
  if (is_solid && !both->is_word("periodic")) {
    both->must_be("\"periodic\" or a table such as { temperature = 0 }, or left out for insulated faces");
  }
  if (both->word({"periodic", "no-slip", "free-slip", "outflow"}) != "periodic") return false;
  for (const int end : {0, 1}) {
    if (const auto face = boundary.find(grid.face_name({axis, end}))) {
      face->fail(fmt::format("cannot be given, because {} is \"periodic\"", both->key()));
    }
  }
  return true;
}

/// Calls place(its index, its number for the user, its cells) for each.
template <class Place>
void make_axes(const Node& root, const Node& cells, Grid& grid, Place place) {
  for (int n = 0; const auto& [d, count] : by_axis(cells, grid)) {
    Axis& axis = grid.axes[d];
    axis.periodic = is_periodic(root, grid, d);
    const Index most = d == Z || axis.periodic ? max_axis_cells : max_matrix_cells;
    place(d, n++, static_cast<int>(count.integer(d == Z ? min_slab_planes : 1, most)));
  }
  if (Index{grid.axes[X].cells()} * grid.axes[Y].cells() > max_plane_cells) {
    cells.must_be(fmt::format("such that an x-y plane has at most {} cells", max_plane_cells));
  }
}

Grid read_box(const Node& root) {
  const Node table = root.section("grid").with_keys({"cells", "size", "origin", "stretch"});
  const Node cells = table.require("cells", "the cell counts, such as [64, 64, 64]");
  Grid grid;
  grid.dimensions = static_cast<int>(cells.list(2, 3).size());
  const auto sizes = by_axis(table.require("size", "the lengths of the box, such as [1, 1, 1]"), grid);
  const auto origins = by_axis(table.get("origin", zeros(grid)), grid);
  const Node stretch = table.section("stretch").with_keys(axis_names(grid));
  make_axes(root, cells, grid, [&](int d, int n, int count) {
    const Node& size = sizes[n].second;
    place_faces(grid.axes[d], count, origins[n].second.number(), size.positive(), size,
                stretch.find(grid.axis_name(d)));
  });
  return grid;
}

Grid read_voxels(const Node& root, const Node& table, const ImageShapes& shapes) {
  table.with_keys({"image", "voxel", "cells", "checksum"});
  const Node image = table.require("image", "a TIFF stack, a .npy file, or \"file.h5:/dataset\"");
  if (image.path().empty()) image.must_be("the path of a file");
  if (const auto checksum = table.find("checksum")) checksum->text();
  if (shapes) {
    toml::array counts;
    try {
      for (const int count : shapes(image.text())) counts.insert(counts.begin(), count);
    } catch (const BadInput& error) {
      image.fail(fmt::format("cannot be read: {}", error.what()));
    }
    table.set("cells", counts);
  }
  const Node cells = table.require("cells", "the image's cell counts");
  const Node voxel = table.get("voxel", 1);
  Grid grid;
  grid.dimensions = static_cast<int>(cells.list(2, 3).size());
  make_axes(root, cells, grid, [&](int d, int n, int count) {
    const Node width = voxel.is_list() ? by_axis(voxel, grid)[n].second : voxel;
    place_faces(grid.axes[d], count, 0, count * width.positive(), width, std::nullopt);
  });
  return grid;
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

Node::Names coordinates_of(const Grid& grid) {
  Node::Names names = variables_of(grid);
  names.pop_back();
  return names;
}

Formula timed_formula(const Node& node, const Case& setup) {
  Formula formula = node.formula(variables_of(setup.grid));
  if (formula.varies_in_time() && setup.time.is_absent) node.fail("uses t, but with no [time] the problem is steady");
  return formula;
}

void require_plain_name(const std::string& name, const Node& node) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) node.fail("needs a name of letters, digits, _ and -");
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
  faces.emplace_back("through");
  return root.section("boundary").with_keys(faces);
}

Grid read_grid(const Node& root, const ImageShapes& shapes) {
  const auto geometry = root.find("geometry");
  if (!geometry || geometry->keys().empty()) return read_box(root);
  if (const auto box = root.find("grid"); box && !box->keys().empty()) {
    box->fail("cannot be given with [geometry], whose image and voxel make the grid");
  }
  return read_voxels(root, *geometry, shapes);
}

}  // namespace halocline
