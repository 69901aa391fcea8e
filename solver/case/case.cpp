#include "solver/case/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "comm/world.hpp"
#include "solver/case/conditions.hpp"
#include "solver/case/document.hpp"
#include "solver/case/domain.hpp"

namespace halocline {
namespace {

constexpr Index no_limit = std::numeric_limits<Index>::max();

void require_usable_name(const std::string& name, const Node& constant) {
  const Node::Names reserved{"x", "y", "z", "t", "s", "pi"};
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, is_letter) ||
      std::ranges::count(reserved, name) > 0) {
    constant.fail(fmt::format("needs another name: letters, digits and _, with no digit first, and none of {}",
                              fmt::join(reserved, ", ")));
  }
}

/// Constants may use each other, in any order.
void read_constants(const Node& table, Constants& constants) {
  constexpr std::size_t max_constants = 1000;
  if (table.keys().size() > max_constants) table.fail(fmt::format("may have at most {} names", max_constants));
  const auto node = [&](const std::string& name) { return table.require(name, "a number"); };
  std::map<std::string, Node::Names> waiting;  // with the names that each uses
  for (const std::string& name : table.keys()) {
    require_usable_name(name, node(name));
    waiting[name] = node(name).names_used();
  }
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(waiting, [&](const auto& entry) {
      return std::ranges::none_of(entry.second, [&](const std::string& other) { return waiting.contains(other); });
    });
    if (ready == waiting.end()) {
      node(waiting.begin()->first).fail("depends on a constant that is defined through itself");
    }
    const double value = node(ready->first).number();
    constants[ready->first] = value;
    waiting.erase(ready);
  }
}

Fluid read_fluid(const Node& table, const Grid& grid) {
  table.with_keys({"viscosity", "force", "bulk_velocity", "diffusivity", "buoyancy"});
  Fluid fluid;
  fluid.viscosity = table.require("viscosity", "the kinematic viscosity, zero or more").non_negative();
  for (const auto& [d, force] : by_axis(table.get("force", zeros(grid)), grid)) {
    fluid.force[d] = force.formula(variables_of(grid));
  }
  if (const auto diffusivity = table.find("diffusivity")) fluid.diffusivity = diffusivity->non_negative();
  if (const auto buoyancy = table.find("buoyancy")) {
    require_temperature(*buoyancy, fluid);
    for (const auto& [d, component] : by_axis(*buoyancy, grid)) fluid.buoyancy[d] = component.number();
  }
  const Node bulk = table.section("bulk_velocity").with_keys(axis_names(grid));
  for (const int d : grid.named_axes()) {
    const auto velocity = bulk.find(grid.axis_name(d));
    if (!velocity) continue;
    if (!grid.axes[d].periodic) velocity->fail(fmt::format("needs boundary.{} = \"periodic\"", grid.axis_name(d)));
    fluid.bulk_velocity[d] = velocity->number();
  }
  return fluid;
}

Initial read_initial(const Node& table, const Grid& grid, const Fluid& fluid) {
  table.with_keys({"velocity", "temperature", "noise", "seed", "from", "from_checksum"});
  const auto at_start = [&](const Node& value) { return value.formula(variables_of(grid), {{"t", 0}}); };
  Initial initial{{}, table.get("noise", 0).non_negative(), table.get("seed", 1).integer(0, no_limit), {}};
  if (const auto from = table.find("from")) initial.from = from->path();
  if (const auto checksum = table.find("from_checksum")) checksum->text();
  for (const auto& [d, velocity] : by_axis(table.get("velocity", zeros(grid)), grid)) {
    initial.values[d] = at_start(velocity);
  }
  if (const auto temperature = table.find("temperature")) require_temperature(*temperature, fluid);
  if (fluid.diffusivity) initial.values[Temperature] = at_start(table.get("temperature", 0));
  return initial;
}

Time read_time(const Node& table, const Grid& grid) {
  table.with_keys({"end", "steps", "steady", "cfl", "dt", "max_dt", "implicit"});
  Time time;
  Node::Names modes{"none", "z", "all"};
  if (grid.dimensions == 2) modes.insert(modes.begin() + 1, "y");
  const std::string mode = table.get("implicit", "none").word(modes);
  time.implicit = mode == "none" ? Implicit::none : mode == "all" ? Implicit::all : Implicit::z;

  const auto steps = table.find("steps");
  const auto steady = table.find("steady");
  if (steps) time.steps = steps->integer(0, no_limit);
  // Zero is never reached, so that --set can turn it off.
  if (steady) time.steady = steady->non_negative();
  if (table.find("end") || !(steps || time.steady > 0)) {
    time.end = table.require("end", "the time to stop at, or time.steps, or time.steady").non_negative();
  }

  if (const auto dt = table.find("dt")) {
    time.dt = dt->positive();
    for (const char* name : {"cfl", "max_dt"}) {
      if (const auto rival = table.find(name)) rival->fail("is for an adaptive step: give it or time.dt, not both");
    }
    return time;
  }
  const Node cfl = table.get("cfl", 0.9);
  time.cfl = cfl.number();
  if (time.cfl <= 0 || time.cfl > 1) cfl.must_be("above 0 and at most 1, as a fraction of the stability limit");
  if (const auto max_dt = table.find("max_dt")) time.max_dt = max_dt->positive();
  return time;
}

Cadence read_cadence(const Node& node, const Node::Names& other_keys = {}) {
  using enum Cadence::Unit;
  if (node.is_false()) return {never};
  if (!node.is_table()) node.must_be("{ steps = N }, { time = T }, { minutes = M } or false");
  Node::Names keys{"steps", "time", "minutes"};
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  node.with_keys(keys);

  std::vector<Cadence> given;
  if (const auto every = node.find("steps")) given.push_back({steps, static_cast<double>(every->integer(1, 1L << 53))});
  if (const auto every = node.find("time")) given.push_back({time, every->positive()});
  if (const auto every = node.find("minutes")) given.push_back({minutes, every->positive()});
  if (given.size() > 1) node.must_be("a table with one of steps, time and minutes");
  return given.empty() ? Cadence{last_step} : given.front();
}

Output read_output(const Node& table) {
  table.with_keys({"history", "fields", "checkpoint"});
  Output output;
  output.history = read_cadence(table.get("history", toml::table{{"steps", 10}}));
  output.fields = read_cadence(table.section("fields"));

  const Node checkpoint = table.section("checkpoint");
  output.checkpoints_kept = 2;
  if (checkpoint.is_table()) {
    output.checkpoints_kept = static_cast<int>(checkpoint.get("keep", output.checkpoints_kept).integer(1, 1 << 30));
    if (checkpoint.keys().size() == 1) checkpoint.get("minutes", 30);
  }
  output.checkpoint = read_cadence(checkpoint, {"keep"});
  return output;
}

}  // namespace

std::vector<int> Case::components() const {
  std::vector<int> all = grid.named_axes();
  if (is_heated()) all.push_back(Temperature);
  return all;
}

std::vector<Face> Case::open_faces() const {
  std::vector<Face> faces = grid.faces();
  std::erase_if(faces, [&](Face face) { return !is_open(face); });
  return faces;
}

std::vector<Face> Case::outlets() const {
  std::vector<Face> faces = grid.faces();
  std::erase_if(faces, [&](Face face) { return !is_outlet(face); });
  return faces;
}

Case parse_case(const std::string& text, const std::string& origin, const std::vector<std::string>& overrides) {
  toml::table document = parse_document(text, origin, overrides);
  Constants constants;
  const Node root(document, origin, constants);
  root.get("equation", "flow").word({"flow"}, {"heat"});
  root.with_keys({"equation", "precision", "constants", "grid", "fluid", "initial", "boundary", "time", "output"},
                 {"statistics", "probes", "material", "geometry", "phase", "solver"});
  read_constants(root.section("constants"), constants);

  Case result;
  result.is_single = root.get("precision", "double").word({"double", "single"}) == "single";
  result.grid = read_grid(root);
  result.fluid = read_fluid(root.section("fluid"), result.grid);
  result.boundary = read_boundary(root, result.grid, result.fluid);
  result.initial = read_initial(root.section("initial"), result.grid, result.fluid);
  result.time = read_time(root.section("time"), result.grid);
  result.output = read_output(root.section("output"));
  result.text = write_document(document);
  result.settings = flatten(document);
  return result;
}

void require_slabs(const Grid& grid, int ranks) {
  const int planes = grid.axes[Z].cells();
  if (planes / min_slab_planes >= ranks) return;
  throw BadInput(fmt::format("grid.cells has {} cells along {}, and each rank needs {}: use at most {} ranks, not {}",
                             planes, grid.axis_name(Z), min_slab_planes, planes / min_slab_planes, ranks));
}

std::vector<Change> changes_between(const Case& earlier, const Case& now) {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (const auto& [key, value] : earlier.settings) values[key].first = value;
  for (const auto& [key, value] : now.settings) values[key].second = value;
  // A file is known by its checksum, wherever it has been moved to, and by its path once it is gone.
  const auto [old_checksum, new_checksum] = values["initial.from_checksum"];
  if (old_checksum.empty() || new_checksum.empty()) values.erase("initial.from_checksum");
  if (!old_checksum.empty() && old_checksum == new_checksum) values.erase("initial.from");
  const auto shown = [](const std::string& value) { return value.empty() ? "not given" : value; };
  std::vector<Change> changes;
  for (const auto& [key, pair] : values) {
    if (pair.first == pair.second) continue;
    changes.push_back({key, fmt::format("{} was {} and is now {}", key, shown(pair.first), shown(pair.second))});
  }
  return changes;
}

}  // namespace halocline
