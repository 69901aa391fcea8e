// How a condition acts through the cell behind a face.
#pragma once

#include "solver/case/case.hpp"

namespace halocline {

/// The cell behind a face holds mirror * inner + scale * the face's value.
struct GhostRule {
  double mirror = 1;
  double scale = 0;

  static GhostRule held() { return {-1, 2}; }
};

/// For the temperature, beside a uniform conductivity and with a constant h.
GhostRule heat_rule(const Case& setup, Face face, double conductivity);

}  // namespace halocline
