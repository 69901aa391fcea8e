#include "solver/case/solid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/heat/conductor.hpp"
#include "solver/case/domain.hpp"

namespace halocline {
namespace {

/// What `table` leaves out of the conductivity and the heat capacity comes from the `background`, if there is one.
void read_properties(const Node& table, const Case& setup, const Phase* background, Phase& phase) {
  if (background != nullptr && !table.find("conductivity")) {
    phase.conductivity = background->conductivity;
  } else {
    const Node conductivity = table.require("conductivity", "a number or a formula, or 0 for an insulator");
    phase.conductivity = conductivity.formula(coordinates_of(setup.grid));
    if (phase.conductivity.is_constant()) conductivity.non_negative();
  }
  if (background != nullptr && !table.find("heat_capacity")) {
    phase.heat_capacity = background->heat_capacity;
  } else {
    const Node capacity = table.get("heat_capacity", 1);
    phase.heat_capacity = capacity.formula(coordinates_of(setup.grid));
    if (phase.heat_capacity.is_constant()) capacity.positive();
  }
  phase.source = timed_formula(table.get("source", 0), setup);
}

std::pair<Label, Label> read_labels(const Node& values) {
  const auto label = [](const Node& node) {
    return static_cast<Label>(node.integer(std::numeric_limits<Label>::min(), std::numeric_limits<Label>::max()));
  };
  if (!values.is_list()) return {label(values), label(values)};
  const std::vector<Node> ends = values.items();
  if (ends.empty() || ends.size() > 2 || label(ends.front()) > label(ends.back())) {
    values.must_be("one voxel value, or the first and the last of a range");
  }
  return {label(ends.front()), label(ends.back())};
}

Phase read_phase(const Node& table, const Case& setup, const Solid& solid, const Phase* background) {
  table.with_keys({"name", "values", "where", "conductivity", "heat_capacity", "source"});
  Phase phase;
  phase.name = fmt::format("phase_{}", solid.phases.size() - (background != nullptr ? 1 : 0));
  if (const auto name = table.find("name")) require_plain_name(phase.name = name->text(), *name);
  if (std::ranges::contains(solid.phases, phase.name, &Phase::name)) {
    table.fail(fmt::format("needs a name of its own, since {} is taken", phase.name));
  }
  const auto values = table.find("values");
  const auto where = table.find("where");
  if (values.has_value() == where.has_value()) table.fail("needs either values, of the image's voxels, or where");
  if (values && solid.image.empty()) values->fail("needs geometry.image. A region is given by where");
  if (values) phase.labels = read_labels(*values);
  if (where) phase.where = where->formula(coordinates_of(setup.grid));
  read_properties(table, setup, background, phase);
  return phase;
}

}  // namespace

Solid read_solid(const Node& root, const Case& setup) {
  Solid solid;
  if (const auto image = root.section("geometry").find("image")) solid.image = image->text();
  const auto list = root.find("phase");
  if (list && !list->is_list()) {
    list->must_be("a list of tables, each headed [[phase]] (--set changes only those that the case has)");
  }
  const std::vector<Node> tables = list ? list->items() : std::vector<Node>{};
  if (tables.size() >= Conductor::max_phases) {
    list->fail(fmt::format("may have {} entries at most", Conductor::max_phases - 1));
  }

  const Node material = root.section("material").with_keys({"conductivity", "heat_capacity", "source"});
  std::optional<Phase> background;
  if (!material.keys().empty() || solid.image.empty() || tables.empty()) {
    background.emplace().name = "material";
    read_properties(material, setup, nullptr, *background);
    solid.phases.push_back(*background);
  }
  for (const Node& table : tables) {
    solid.phases.push_back(read_phase(table, setup, solid, background ? &*background : nullptr));
  }

  const Node solver = root.section("solver").with_keys({"tolerance", "max_iterations"});
  const Node tolerance = solver.get("tolerance", 1e-8);
  solid.tolerance = tolerance.positive();
  if (solid.tolerance >= 1) tolerance.must_be("below 1, as a relative residual");
  solid.max_iterations = static_cast<int>(solver.get("max_iterations", 1000).integer(1, 1 << 30));
  return solid;
}

}  // namespace halocline
