#include "solver/case/case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "comm/errors.hpp"
#include "solver/case/conditions.hpp"
#include "solver/case/document.hpp"
#include "solver/case/domain.hpp"
#include "solver/case/output.hpp"
#include "solver/case/solid.hpp"

namespace halocline {
namespace {

constexpr Index no_limit = std::numeric_limits<Index>::max();

void require_usable_name(const std::string& name, const Node& constant) {
  const Node::Names reserved{"x", "y", "z", "t", "s", "pi"};
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, is_letter) ||
      std::ranges::contains(reserved, name)) {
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
    require_temperature(*buoyancy, fluid.diffusivity.has_value());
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

Initial read_initial(const Node& table, const Case& setup) {
  const Grid& grid = setup.grid;
  Node::Names keys{"temperature", "from", "from_checksum"};
  if (!setup.solid) keys.insert(keys.begin(), {"velocity", "noise", "seed"});
  table.with_keys(keys);
  const auto at_start = [&](const Node& value) { return value.formula(variables_of(grid), {{"t", 0}}); };
  Initial initial;
  if (const auto from = table.find("from")) initial.from = from->path();
  if (const auto checksum = table.find("from_checksum")) checksum->text();
  if (const auto temperature = table.find("temperature")) require_temperature(*temperature, setup.is_heated());
  if (setup.is_heated()) initial.values[Temperature] = at_start(table.get("temperature", 0));
  if (setup.solid) return initial;

  initial.noise = table.get("noise", 0).non_negative();
  initial.seed = table.get("seed", 1).integer(0, no_limit);
  for (const auto& [d, velocity] : by_axis(table.get("velocity", zeros(grid)), grid)) {
    initial.values[d] = at_start(velocity);
  }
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

/// Requires the tables of one equation.
void require_tables(const Node& root, bool is_heat) {
  Node::Names keys{"equation", "precision", "constants", "grid", "initial", "boundary", "time", "output", "probes"};
  const Node::Names of_heat{"material", "geometry", "phase", "solver"};
  const Node::Names of_flow{"fluid", "statistics"};
  for (const std::string& name : is_heat ? of_flow : of_heat) {
    if (const auto table = root.find(name)) {
      table->fail(fmt::format("is for equation = \"{}\"", is_heat ? "flow" : "heat"));
    }
  }
  keys.append_range(is_heat ? of_heat : of_flow);
  root.with_keys(keys);
}

}  // namespace

std::vector<int> Case::components() const {
  std::vector<int> all = solid ? std::vector<int>{} : grid.named_axes();
  if (is_heated()) all.push_back(Temperature);
  return all;
}

std::vector<std::string> Case::variables() const {
  std::vector<std::string> names;
  for (const int c : components()) names.push_back(grid.component_name(c));
  if (!solid) names.insert(names.begin() + grid.dimensions, "p");
  return names;
}

std::vector<Snapshots> Output::series() const {
  std::vector<Snapshots> all = slices;
  all.push_back(fields);
  std::erase_if(all, [](const Snapshots& some) { return some.cadence.unit == Cadence::Unit::never; });
  return all;
}

std::map<std::string, int> rotation_variables(const Grid& grid) {
  if (grid.dimensions == 2) return {{"vorticity", Y}, {"Q", 3}};
  return {{"vorticity_x", X}, {"vorticity_y", Y}, {"vorticity_z", Z}, {"Q", 3}};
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

Case parse_case(const std::string& text, const std::string& origin, const std::vector<std::string>& overrides,
                const ImageShapes& shapes) {
  toml::table document = parse_document(text, origin, overrides);
  Constants constants;
  const Node root(document, origin, constants);
  const bool is_heat = root.get("equation", "flow").word({"flow", "heat"}) == "heat";
  require_tables(root, is_heat);
  read_constants(root.section("constants"), constants);

  Case result;
  result.is_single = root.get("precision", "double").word({"double", "single"}) == "single";
  result.grid = read_grid(root, shapes);
  const Node time = root.section("time");
  result.time.is_absent = is_heat && time.keys().empty();
  if (is_heat) {
    result.solid = read_solid(root, result);
  } else {
    result.fluid = read_fluid(root.section("fluid"), result.grid);
  }
  result.boundary = read_boundary(root, result);
  result.initial = read_initial(root.section("initial"), result);
  if (result.time.is_absent) {
    result.time.steady = result.solid->tolerance;
  } else {
    result.time = read_time(time, result.grid);
  }
  if (is_heat && result.time.implicit != Implicit::none) time.require("dt", "the step, since time.implicit is set");
  result.probes = read_probes(root.section("probes"), result.grid);
  result.output = read_output(root.section("output"), result);
  result.statistics = read_statistics(root, result.grid);
  result.text = write_document(document);
  result.settings = flatten(document);
  return result;
}

void require_slabs(const Case& setup, int ranks) {
  const Grid& grid = setup.grid;
  const int planes = grid.axes[Z].cells();
  if (planes / min_slab_planes >= ranks) return;
  throw BadInput(fmt::format("{} has {} cells along {}, and each rank needs {}: use at most {} ranks, not {}",
                             setup.extent_key(), planes, grid.axis_name(Z), min_slab_planes, planes / min_slab_planes,
                             ranks));
}

}  // namespace halocline
