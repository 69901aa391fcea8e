#pragma once

#include "solver/flow/flow.hpp"
#include "solver/heat/heat.hpp"

namespace halocline {

/// That of the case's equation.
template <class Backend>
std::unique_ptr<Model> make_model(Link<Backend>& link, const Case& setup) {
  return setup.solid ? make_heat(link, setup) : make_flow(link, setup);
}

}  // namespace halocline
