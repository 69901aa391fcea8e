#include "solver/case/output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "solver/case/domain.hpp"

namespace halocline {
namespace {

Cadence read_cadence(const Node& node, const Node::Names& other_keys = {}) {
  using enum Cadence::Unit;
  if (node.is_false()) return {never};
  if (!node.is_table()) node.must_be("{ steps = N }, { time = T }, { minutes = M } or false");
  Node::Names keys{"steps", "time", "minutes"};
  keys.append_range(other_keys);
  node.with_keys(keys);

  std::vector<Cadence> given;
  if (const auto every = node.find("steps")) given.push_back({steps, static_cast<double>(every->integer(1, 1L << 53))});
  if (const auto every = node.find("time")) given.push_back({time, every->positive()});
  if (const auto every = node.find("minutes")) given.push_back({minutes, every->positive()});
  if (given.size() > 1) node.must_be("a table with one of steps, time and minutes");
  return given.empty() ? Cadence{last_step} : given.front();
}

double read_coordinate(const Node& coordinate, const Axis& axis) {
  const double value = coordinate.number();
  const double inside = std::clamp(value, axis.faces.front(), axis.faces.back());
  if (std::abs(value - inside) > 1e-9 * axis.length()) {
    coordinate.must_be(fmt::format("in the box, from {:g} to {:g}", axis.faces.front(), axis.faces.back()));
  }
  return inside;
}

std::vector<Node> one_or_more(const Node& list) { return list.is_list() ? list.items() : std::vector{list}; }

/// The names that a list of variables may have, each with those that it stands for.
std::map<std::string, Node::Names> variable_choices(const Case& setup) {
  std::map<std::string, Node::Names> choices;
  for (const std::string& name : setup.variables()) choices[name] = {name};
  if (setup.solid) return choices;
  for (const int c : setup.grid.named_axes()) choices["velocity"].push_back(setup.grid.component_name(c));
  for (const auto& [name, part] : rotation_variables(setup.grid)) {
    choices[name] = {name};
    if (name.starts_with("vorticity_")) choices["vorticity"].push_back(name);
  }
  return choices;
}

std::set<std::string> read_variables(const Node& table, const Case& setup) {
  const Node::Names usual = setup.variables();
  const auto list = table.is_table() ? table.find("variables") : std::nullopt;
  if (!list) return {usual.begin(), usual.end()};
  const auto choices = variable_choices(setup);
  Node::Names names;
  for (const auto& [name, parts] : choices) names.push_back(name);
  std::set<std::string> variables;
  for (const Node& item : one_or_more(*list)) {
    const Node::Names& parts = choices.at(item.word(names));
    variables.insert_range(parts);
  }
  if (variables.empty()) list->must_be(fmt::format("a list with some of {}", fmt::join(names, ", ")));
  return variables;
}

/// A cell that insulates has no temperature to interpolate from, so there the plane moves to the nearest centres.
double place_slice(const Case& setup, const Axis& axis, double position) {
  const auto may_be_zero = [](const Formula& conductivity) {
    return !conductivity.is_constant() || conductivity.is_zero();
  };
  if (!setup.solid || !setup.solid->any(&Phase::conductivity, may_be_zero)) return position;
  return axis.position(axis.cell_at(position), false);
}

Snapshots read_slice(const std::string& name, const Node& table, const Case& setup) {
  require_plain_name(name, table);
  if (table.is_false()) return {name};
  const Grid& grid = setup.grid;
  const std::string allowed =
      fmt::format("a table with one of {}, such as {{ x = 0.5, steps = 100 }}", fmt::join(axis_names(grid), ", "));
  if (!table.is_table()) table.must_be(allowed);
  Node::Names keys = axis_names(grid);
  keys.emplace_back("variables");
  Snapshots slice{name, read_cadence(table, keys), read_variables(table, setup)};
  for (const int d : grid.named_axes()) {
    const auto coordinate = table.find(grid.axis_name(d));
    if (coordinate && slice.plane) table.must_be(allowed);
    if (coordinate) {
      slice.plane = Plane{d, place_slice(setup, grid.axes[d], read_coordinate(*coordinate, grid.axes[d]))};
    }
  }
  if (!slice.plane) table.must_be(allowed);
  return slice;
}

std::set<int> read_spectra(const Node& table, const Grid& grid) {
  std::map<std::string, int> periodic;
  for (const int d : grid.named_axes()) {
    if (grid.axes[d].periodic && !grid.axes[d].is_flat()) periodic[grid.axis_name(d)] = d;
  }
  std::set<int> axes;
  const auto list = table.find("spectra");
  if (!list) {
    for (const auto& [name, d] : periodic) axes.insert(d);
  } else if (!list->is_false()) {
    for (const Node& item : one_or_more(*list)) {
      const auto axis = periodic.find(item.word(axis_names(grid)));
      if (axis == periodic.end()) item.must_be("a periodic axis of more than one cell");
      axes.insert(axis->second);
    }
  }
  return axes;
}

}  // namespace

Output read_output(const Node& table, const Case& setup) {
  table.with_keys({"history", "fields", "slices", "checkpoint"});
  Output output;
  output.history = read_cadence(table.get("history", toml::table{{"steps", 10}}));
  const Node fields = table.section("fields");
  output.fields = {"", read_cadence(fields, {"variables"}), read_variables(fields, setup)};
  if (const auto slices = table.find("slices"); slices && !slices->is_false()) {
    if (!slices->is_table()) slices->must_be("a table of named planes, such as { mid = { x = 0.5, steps = 100 } }");
    for (const std::string& name : slices->keys()) {
      output.slices.push_back(read_slice(name, slices->require(name, "a plane"), setup));
    }
  }

  const Node checkpoint = table.section("checkpoint");
  output.checkpoints_kept = 2;
  if (checkpoint.is_table()) {
    output.checkpoints_kept = static_cast<int>(checkpoint.get("keep", output.checkpoints_kept).integer(1, 1 << 30));
    if (checkpoint.keys().size() == 1) checkpoint.get("minutes", 30);
  }
  output.checkpoint = read_cadence(checkpoint, {"keep"});
  return output;
}

std::optional<Averaging> read_statistics(const Node& root, const Grid& grid) {
  const auto table = root.find("statistics");
  if (!table || table->is_false()) return std::nullopt;
  table->with_keys({"start", "every", "spectra"});
  const Node every = table->get("every", toml::table{{"steps", 10}});
  const char* const allowed = "{ steps = N } or { time = T }";
  if (!every.is_table() && !every.is_false()) every.must_be(allowed);
  Averaging averaging{table->get("start", 0).non_negative(), read_cadence(every), read_spectra(*table, grid)};
  if (averaging.every.unit == Cadence::Unit::never) return std::nullopt;
  // A sample by the minute, or at the last step, would depend on how the run was cut into jobs.
  if (!averaging.every.follows_clock()) every.must_be(allowed);
  return averaging;
}

std::vector<Probe> read_probes(const Node& table, const Grid& grid) {
  std::vector<Probe> probes;
  for (const std::string& name : table.keys()) {
    const Node point = table.require(name, "a point");
    require_plain_name(name, point);
    Probe& probe = probes.emplace_back(Probe{name, {}});
    for (const auto& [d, value] : by_axis(point, grid)) probe.position[d] = read_coordinate(value, grid.axes[d]);
  }
  return probes;
}

}  // namespace halocline
