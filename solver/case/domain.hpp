// Where a case takes place: [grid] or [geometry], and which axes of [boundary] are periodic.
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

Grid read_grid(const Node& root, const ImageShapes& shapes);
/// The [boundary] table, with its keys checked.
Node boundary_of(const Node& root, const Grid& grid);

/// "x", "y" and, in 3-D, "z".
Node::Names axis_names(const Grid& grid);
/// The user's names of a formula's Variables.
Node::Names variables_of(const Grid& grid);
/// The same without the time.
Node::Names coordinates_of(const Grid& grid);
/// One that may use the time, where the case has any.
Formula timed_formula(const Node& node, const Case& setup);
/// Fails at `node` unless the name can stand as it is in a column's title and a dotted key.
void require_plain_name(const std::string& name, const Node& node);
/// The items of a list with one for each of the user's axes, each with its internal axis.
std::vector<std::pair<int, Node>> by_axis(const Node& list, const Grid& grid);
/// The default of such a list.
toml::array zeros(const Grid& grid);

}  // namespace halocline
