#include "solver/case/conditions.hpp"

#include <fmt/format.h>

#include "solver/case/domain.hpp"

namespace halocline {
namespace {

using Flow = FaceCondition::Flow;
using Heat = FaceCondition::Heat;

void read_velocity(const Node& velocity, bool may_be_list, const Grid& grid, FaceCondition& condition) {
  std::fill_n(condition.values.begin(), 3, Formula());
  condition.flow = Flow::given;
  if (may_be_list && velocity.is_list()) {
    for (const auto& [d, component] : by_axis(velocity, grid)) {
      condition.values[d] = component.formula(variables_of(grid));
    }
    return;
  }
  const std::string word = velocity.word({"no-slip", "free-slip", "outflow"});
  if (word != "no-slip") condition.flow = word == "outflow" ? Flow::outflow : Flow::free_slip;
}

void read_heat(const Node& node, Heat kind, const Case& setup, FaceCondition& condition) {
  require_temperature(node, setup.is_heated());
  condition.heat = kind;
  Node value = node;
  if (kind == Heat::convection) {
    node.with_keys({"h", "ambient"});
    // One that varied would leave a flow's implicit solve inseparable.
    const Node transfer = node.require("h", "the transfer coefficient");
    condition.transfer = transfer.formula(setup.solid ? coordinates_of(setup.grid) : Node::Names{});
    if (condition.transfer.is_constant()) transfer.non_negative();
    value = node.require("ambient", "the temperature outside");
  }
  condition.values[Temperature] = timed_formula(value, setup);
  const bool conducts = kind == Heat::convection || (kind == Heat::flux && !condition.values[Temperature].is_zero());
  if (conducts && setup.fluid.diffusivity == 0) node.fail("needs a fluid.diffusivity above 0");
}

/// Applies what one key of [boundary] says. Returns whether that includes the heat.
bool read_entry(const Node& entry, const Case& setup, FaceCondition& condition) {
  if (!entry.is_table() && !setup.solid) {
    if (entry.is_list()) entry.must_be("a word, or a table such as { velocity = [...] }");
    read_velocity(entry, false, setup.grid, condition);
    return false;
  }
  Node::Names keys{"temperature", "heat_flux", "convection"};
  if (!setup.solid) keys.insert(keys.begin(), "velocity");
  entry.with_keys(keys);
  if (const auto velocity = entry.find("velocity")) read_velocity(*velocity, true, setup.grid, condition);
  std::optional<Node> heat;
  for (const auto& [name, kind] :
       {std::pair{"temperature", Heat::temperature}, {"heat_flux", Heat::flux}, {"convection", Heat::convection}}) {
    const auto node = entry.find(name);
    if (!node) continue;
    if (heat) node->fail(fmt::format("cannot be given together with {}", heat->key()));
    heat = node;
    read_heat(*node, kind, setup, condition);
  }
  return heat.has_value();
}

/// The axis that `through` names, or none.
std::optional<int> read_through(const Node& boundary, const Case& setup) {
  const auto through = boundary.find("through");
  if (!through) return std::nullopt;
  require_temperature(*through, setup.is_heated());
  const std::string name = through->word(axis_names(setup.grid));
  const int axis = name == setup.grid.axis_name(Z) ? Z : name == "x" ? X : Y;
  if (setup.grid.axes[axis].periodic) through->fail(fmt::format("needs walls, and boundary.{} is periodic", name));
  return axis;
}

}  // namespace

void require_temperature(const Node& node, bool is_heated) {
  if (!is_heated) node.fail("needs fluid.diffusivity, without which the flow carries no temperature");
}

std::array<FaceCondition, face_count> read_boundary(const Node& root, const Case& setup) {
  const Grid& grid = setup.grid;
  const Node boundary = boundary_of(root, grid);
  const std::optional<int> through = read_through(boundary, setup);
  std::array<FaceCondition, face_count> conditions;
  for (const Face face : grid.faces()) {
    const std::string axis = grid.axis_name(face.axis);
    // The default goes under the axis, where --set on the case as run can still make it periodic.
    if (!setup.solid && !boundary.find(grid.face_name(face))) boundary.get(axis, "no-slip");
    FaceCondition& condition = conditions[face.index()];
    bool has_heat = false;
    for (const std::string& key : {axis, grid.face_name(face)}) {
      const auto entry = boundary.find(key);
      if (entry && entry->is_word("periodic")) {
        entry->fail(fmt::format(R"(cannot be "periodic" alone. Give both faces as boundary.{} = "periodic")", axis));
      }
      has_heat |= entry && read_entry(*entry, setup, condition);
      if (has_heat && through == face.axis) entry->fail("cannot give the heat, which boundary.through does");
    }
    if (through == face.axis) {
      condition.heat = Heat::temperature;
      condition.values[Temperature] = Formula(1 - face.end);
    } else if (!has_heat && setup.is_heated() && condition.flow == Flow::outflow) {
      condition.heat = Heat::outflow;
    }
  }
  return conditions;
}

}  // namespace halocline
