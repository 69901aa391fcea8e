#include "solver/io/slices.hpp"

#include <map>

#include "solver/io/field_files.hpp"

namespace halocline {
namespace {

template <class Real>
StoredPlanes blend_layers(const World& world, const Grid& grid, const StoredPlanes& field, Plane plane) {
  const int d = plane.axis;
  const std::size_t run = d == X ? 1 : d == Y ? grid.axes[X].cells() : grid.plane_size();
  const std::size_t pitch = run * grid.axes[d].cells();
  const std::size_t runs = d == Z ? 1 : field.bytes.size() / sizeof(Real) / pitch;
  std::vector<Real> layer(run * runs);
  std::vector<double> blend(layer.size());
  const Bracket around = grid.axes[d].bracket(plane.position, false);
  std::map<int, double> weights{{grid.axes[d].source(around.points[0]), 1 - around.weight}};
  weights[grid.axes[d].source(around.points[1])] += around.weight;  // beside a wall, the two are one layer
  for (const auto& [index, weight] : weights) {
    if (weight == 0 || (d == Z && !field.planes.contains(index))) continue;
    const std::size_t first = (d == Z ? index - field.planes.begin : index) * run;
    field.gather(layer.data(), {&field.bytes[first * sizeof(Real)], run * sizeof(Real), runs, pitch * sizeof(Real)});
    for (std::size_t n = 0; n < layer.size(); ++n) blend[n] += weight * layer[n];
  }
  // The two layers may be on two ranks.
  if (d == Z) world.sum_in_any_order(blend);
  if (d == Z && !world.is_root()) blend.clear();
  const Range planes = d == Z ? Range{0, world.is_root() ? 1 : 0} : field.planes;
  const auto values = std::make_shared<std::vector<Real>>(blend.begin(), blend.end());
  return {.planes = planes, .bytes = std::as_bytes(std::span(*values)), .is_single = field.is_single, .owner = values};
}

}  // namespace

Field slice_of(const World& world, const Grid& grid, const Field& field, Plane plane) {
  Field slice{field.name, field.values.is_single ? blend_layers<float>(world, grid, field.values, plane)
                                                 : blend_layers<double>(world, grid, field.values, plane)};
  for (const int d : grid.named_axes()) {
    Scale scale = centres_of(grid, d);
    std::vector<double>& centres = scale.values;
    if (d == plane.axis) {
      centres = {grid.axes[d].periodic ? plane.position : std::clamp(plane.position, centres.front(), centres.back())};
    }
    slice.scales.insert(slice.scales.begin(), scale);
  }
  return slice;
}

}  // namespace halocline
