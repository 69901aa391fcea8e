#pragma once

#include <memory>

#include "comm/link.hpp"
#include "solver/case/case.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// Conduction in a solid, by the method that suits the case. The link and the case must outlive the model.
template <class Backend>
std::unique_ptr<Model> make_heat(Link<Backend>& link, const Case& setup);

}  // namespace halocline
