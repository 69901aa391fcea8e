// The tables that say where a case takes place: [grid] and [boundary].
#pragma once

#include "solver/case/case.hpp"
#include "solver/case/node.hpp"

namespace halocline {

Grid read_grid(const Node& root);
WallConditions read_walls(const Node& root, const Grid& grid);

/// "x", "y" and, in 3-D, "z".
Node::Names axis_names(const Grid& grid);
/// The items of a list with one for each of the user's axes, each with its internal axis.
std::vector<std::pair<int, Node>> by_axis(const Node& list, const Grid& grid);
/// The default of such a list.
toml::array zeros(const Grid& grid);

}  // namespace halocline
