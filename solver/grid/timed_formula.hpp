#pragma once

#include "kernels/formula_ops.hpp"
#include "kernels/loops.hpp"
#include "solver/grid/points.hpp"
#include "solver/grid/separation.hpp"

namespace halocline {

/// Owns the instructions behind a Program.
template <class Backend>
class ProgramBuffer {
 public:
  ProgramBuffer(Backend& backend, const std::vector<Instruction>& instructions)
      : instructions_(backend, instructions) {}
  Program view() const { return {instructions_.data(), static_cast<int>(instructions_.size())}; }

 private:
  Buffer<Backend, Instruction> instructions_;
};

/// A formula that the back end samples itself, on some planes of its points, so that the host need not know the time.
template <class Backend>
class TimedFormula {
 public:
  TimedFormula(Backend& backend, const Formula& formula, const Points& points, Range planes)
      : TimedFormula(backend, separate(formula.instructions()), {points.count(X), points.count(Y), planes.size()}) {
    for (const int d : {X, Y, Z}) {
      std::vector<double> along = points.coordinates[d];
      // The formula need not be finite on the wall.
      if (d == points.walled_axis) along.back() = along.front();
      if (d == Z) along.erase(along.begin(), along.begin() + planes.begin);
      coordinates_[d] = {backend, along};
    }
  }

  /// `time` is in the back end's memory. With an `interval`, it gives the rate of change.
  template <class Real>
  void sample(const double* time, Real* out, double interval = 0) const {
    const PartTables tables = tables_for(interval);
    const std::array<const double*, 3> along{coordinates_[X].data(), coordinates_[Y].data(), coordinates_[Z].data()};
    for_each(backend_, tables.size(), TabulateParts{tables, along, time});
    const SampleFormula<Real, formula_lanes<Backend>> op{of_parts_.view(), tables, out};
    for_each(backend_, op.items(), op);
  }

 private:
  TimedFormula(Backend& backend, const Separation& separation, Cell counts)
      : backend_(backend), counts_(counts), of_parts_(backend, separation.of_parts) {
    std::vector<FormulaPart> parts;
    parts.reserve(separation.parts.size());
    for (const auto& [instructions, axis] : separation.parts) {
      parts.push_back({programs_.emplace_back(backend, instructions).view(), axis});
    }
    parts_ = {backend, parts};
    values_ = {backend, tables_for(1).size()};
  }

  PartTables tables_for(double interval) const {
    return {parts_.data(), static_cast<int>(parts_.size()), counts_, interval, values_.data()};
  }

  Backend& backend_;
  Cell counts_;
  ProgramBuffer<Backend> of_parts_;
  std::vector<ProgramBuffer<Backend>> programs_;  // of the parts
  Buffer<Backend, FormulaPart> parts_;
  Buffer<Backend, double> values_;
  std::array<Buffer<Backend, double>, 3> coordinates_;
};

}  // namespace halocline
