#include "solver/grid/sampling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "comm/errors.hpp"
#include "solver/grid/timed_formula.hpp"

namespace halocline {
namespace {

void evaluate_singly(const Formula& formula, const Points& points, Range planes, double time,
                     std::span<double> values) {
#pragma omp parallel
  {
    Formula::Evaluator evaluator(formula);
#pragma omp for schedule(static)
    for (Index n = 0; n < std::ssize(values); ++n) values[n] = evaluator(points.place(planes.begin, n, time));
  }
}

void clear_wall(const Points& points, Range planes, std::span<double> values) {
  if (!points.walled_axis) return;
  const int axis = *points.walled_axis;
  const Index run = axis == X ? 1 : points.count(X) * Index{axis == Y ? 1 : points.count(Y)};
  const Index first = (points.count(axis) - 1 - (axis == Z ? planes.begin : 0)) * run;
  for (Index n = first; n < std::ssize(values); n += run * points.count(axis)) std::fill_n(&values[n], run, 0);
}

}  // namespace

void evaluate(const Formula& formula, const Points& points, Range planes, double time, std::span<double> values) {
  if (values.empty()) return;
  try {
    Cpu cpu;
    TimedFormula(cpu, formula, points, planes).sample(&time, values.data());
  } catch (const BadFormula& /*too_deep_for_a_program*/) {
    evaluate_singly(formula, points, planes, time, values);
  }
}

PlaneSource sample(const Formula& formula, const Grid& grid, const Points& points, double time) {
  return [&formula, &grid, points, time](Range planes, std::span<double> values) {
    evaluate(formula, points, planes, time, values);
    clear_wall(points, planes, values);
    if (const auto fault = find_fault(values)) {
      refuse_value(formula, "finite", values[*fault], grid, points.place(planes.begin, *fault, time));
    }
  };
}

std::optional<Index> find_fault(std::span<const double> values, double least) {
  Index first = std::ssize(values);
#pragma omp parallel for schedule(static) reduction(min : first)
  for (Index n = 0; n < std::ssize(values); ++n) {
    if (!(least <= values[n] && values[n] <= unlimited)) first = std::min(first, n);
  }
  return first < std::ssize(values) ? std::optional(first) : std::nullopt;
}

void refuse_value(const Formula& formula, const char* allowed, double value, const Grid& grid, const Variables& at) {
  std::vector<double> place;
  for (const int d : grid.named_axes()) place.push_back(at[d]);
  throw BadInput(fmt::format("{} must be {} everywhere, but is {} at ({:g}){}", formula.key, allowed, value,
                             fmt::join(place, ", "),
                             formula.varies_in_time() ? fmt::format(", t = {:g}", at.back()) : ""));
}

}  // namespace halocline
