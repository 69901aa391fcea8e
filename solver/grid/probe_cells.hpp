#pragma once

#include "comm/world.hpp"
#include "kernels/field_ops.hpp"
#include "solver/case/case.hpp"

namespace halocline {

/// Those of the eight cells around each probe that are on one slab, or behind its walls.
class ProbeCells {
 public:
  /// For a field that lies where `component` does.
  ProbeCells(const Case& setup, const Slab& slab, int component);

  /// Linearly, from a reading of each cell. Collective.
  std::vector<double> interpolate(const World& world, const std::vector<Reading>& readings) const;

  std::vector<Cell> cells;

 private:
  static constexpr int corners = 8;

  std::vector<double> weights_;      // by probe and corner
  std::vector<std::size_t> places_;  // of the cells among them
};

}  // namespace halocline
