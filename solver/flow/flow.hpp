#pragma once

#include <memory>

#include "comm/link.hpp"
#include "solver/case/case.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// Incompressible flow. The link and the case must outlive the model.
template <class Backend>
std::unique_ptr<Model> make_flow(Link<Backend>& link, const Case& setup);

}  // namespace halocline
