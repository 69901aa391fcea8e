#pragma once

#include "comm/reduction.hpp"
#include "kernels/heat/balance_ops.hpp"
#include "solver/grid/state.hpp"
#include "solver/heat/heat_slab.hpp"

namespace halocline {

/// Finds the temperature at which every cell's heat balances: the steady one, or that of an implicit stage.
/// Every call is collective.
template <class Backend>
class HeatSolver {
 public:
  /// `start` is null in a steady problem.
  HeatSolver(HeatSlab<Backend>& solid, double* temperature, const double* start)
      : solid_(solid), temperature_(temperature), start_(start) {}
  HeatSolver(const HeatSolver&) = delete;
  HeatSolver& operator=(const HeatSolver&) = delete;
  virtual ~HeatSolver() = default;

  /// Readies a steady solve, from a temperature of zero. Throws BadInput if there is no solution.
  virtual void begin_steady() = 0;
  virtual void iterate() = 0;
  /// Gives a mean of zero to whatever has no fixed level.
  virtual void end_steady() = 0;
  /// Returns whether it has converged.
  virtual bool solve_stage() = 0;
  virtual void change_inertia() {}

  /// What the next iteration needs beside the temperature.
  virtual void save(State& /*state*/) {}
  /// After `begin_steady`, once the saved temperature is in place.
  virtual void restore(const SavedState& state) = 0;

  /// Of the box, in bodies that join the two faces that drive it.
  virtual double percolating_part() const { return 1; }
  /// The largest part of a floating body's sources that was taken out to balance them.
  double excess_part() const { return excess_part_; }

  Convergence convergence() const { return download(backend_, convergence_); }
  void set_convergence(const Convergence& now) { upload(backend_, convergence_, now); }

 protected:
  OptionalField<double> optional(const double* field) const {
    return field != nullptr ? OptionalField<double>{field, 1} : OptionalField<double>{temperature_, 0};
  }

  template <class Out>
  GatheredTally<ResidualTally> measure(const Residual<Out>& residual) {
    in_phase(backend_, "residual", [&] { solid_.conduct(temperature_, residual, totals_.mine()); });
    totals_.start();
    return totals_.finish();
  }

  template <class Out>
  void judge(const Residual<Out>& residual) {
    const Solid& solid = *solid_.setup.solid;
    for_each(backend_, 1, Judge{measure(residual), convergence_, solid.tolerance, solid.max_iterations});
  }

  HeatSlab<Backend>& solid_;
  Backend& backend_ = solid_.backend;
  double* temperature_;
  const double* start_;
  double excess_part_ = 0;
  Reduction<Backend, ResidualTally> totals_{solid_.link};
  Buffer<Backend, Convergence> convergence_buffer_{backend_, std::vector<Convergence>(1)};
  Convergence* convergence_ = convergence_buffer_.data();
};

}  // namespace halocline
