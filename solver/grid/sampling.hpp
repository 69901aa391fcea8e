// Formulas sampled on the host.
#pragma once

#include "kernels/clock.hpp"
#include "solver/grid/points.hpp"

namespace halocline {

/// Fills `values` with a formula on some planes of its points, whether it is finite there or not.
void evaluate(const Formula& formula, const Points& points, Range planes, double time, std::span<double> values);

/// A formula at some time, and zero on the walled axis's last point. The source throws BadInput at a
/// value that is not finite, and refers to the formula and the grid.
PlaneSource sample(const Formula& formula, const Grid& grid, const Points& points, double time = 0);

/// The place of the first value that is not finite or is below `least`, if there is one.
std::optional<Index> find_fault(std::span<const double> values, double least = -unlimited);

/// Throws BadInput.
[[noreturn]] void refuse_value(const Formula& formula, const char* allowed, double value, const Grid& grid,
                               const Variables& at);

}  // namespace halocline
