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

void read_heat(const Node& node, Heat kind, const Grid& grid, const Fluid& fluid, FaceCondition& condition) {
  require_temperature(node, fluid);
  condition.heat = kind;
  Node value = node;
  if (kind == Heat::convection) {
    node.with_keys({"h", "ambient"});
    // One that varied would leave the implicit solve inseparable.
    condition.transfer = node.require("h", "the transfer coefficient, a constant").non_negative();
    value = node.require("ambient", "the temperature outside");
  }
  condition.values[Temperature] = value.formula(variables_of(grid));
  const bool conducts = kind == Heat::convection || (kind == Heat::flux && !condition.values[Temperature].is_zero());
  if (conducts && fluid.diffusivity == 0) node.fail("needs a fluid.diffusivity above 0");
}

/// Applies what one key of [boundary] says. Returns whether that includes the heat.
bool read_entry(const Node& entry, const Grid& grid, const Fluid& fluid, FaceCondition& condition) {
  if (!entry.is_table()) {
    read_velocity(entry, false, grid, condition);
    return false;
  }
  entry.with_keys({"velocity", "temperature", "heat_flux", "convection"});
  if (const auto velocity = entry.find("velocity")) read_velocity(*velocity, true, grid, condition);
  std::optional<Node> heat;
  for (const auto& [name, kind] :
       {std::pair{"temperature", Heat::temperature}, {"heat_flux", Heat::flux}, {"convection", Heat::convection}}) {
    const auto node = entry.find(name);
    if (!node) continue;
    if (heat) node->fail(fmt::format("cannot be given together with {}", heat->key()));
    heat = node;
    read_heat(*node, kind, grid, fluid, condition);
  }
  return heat.has_value();
}

}  // namespace

void require_temperature(const Node& node, const Fluid& fluid) {
  if (!fluid.diffusivity) node.fail("needs fluid.diffusivity, without which the flow carries no temperature");
}

std::array<FaceCondition, face_count> read_boundary(const Node& root, const Grid& grid, const Fluid& fluid) {
  const Node boundary = boundary_of(root, grid);
  std::array<FaceCondition, face_count> conditions;
  for (const Face face : grid.faces()) {
    const std::string axis = grid.axis_name(face.axis);
    // The default goes under the axis, where --set on the case as run can still make it periodic.
    if (!boundary.find(grid.face_name(face))) boundary.get(axis, "no-slip");
    FaceCondition& condition = conditions[face.index()];
    bool has_heat = false;
    for (const std::string& key : {axis, grid.face_name(face)}) {
      if (const auto entry = boundary.find(key)) has_heat |= read_entry(*entry, grid, fluid, condition);
    }
    if (!has_heat && fluid.diffusivity && condition.flow == Flow::outflow) condition.heat = Heat::outflow;
  }
  return conditions;
}

}  // namespace halocline
