// What a face's condition means for each component of a flow.
#pragma once

#include "solver/case/case.hpp"
#include "solver/elliptic/direct_solver.hpp"
#include "solver/grid/ghost_rule.hpp"

namespace halocline {

/// The velocity through the face is the value itself.
struct FaceRule {
  enum class Values {
    uniform,  // one number
    fixed,    // a table, sampled once
    timed,    // a table, sampled in every stage
    carried   // a table that the flow advances
  };

  FaceRule(const Case& setup, Face face, int component);

  bool changes() const { return values == Values::timed || values == Values::carried; }
  /// One that changes has a table for each set of fields.
  int tables() const { return changes() ? 3 : values == Values::fixed ? 1 : 0; }

  GhostRule ghost{0, 1};
  Values values = Values::uniform;
};

/// The implicit part of a component's diffusion, without its boundary values.
Elliptic diffusion_problem(const Case& setup, int component);

}  // namespace halocline
