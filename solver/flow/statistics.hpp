#pragma once

#include "solver/flow/gauges.hpp"
#include "solver/flow/stepper.hpp"
#include "solver/statistics/running_means.hpp"
#include "solver/statistics/window.hpp"

namespace halocline {

/// Averages the values that a snapshot would hold. It works in the idle fields, and changes no bit of the run.
template <class Backend, class Real>
class Statistics {
 public:
  Statistics(FlowSlab<Backend, Real>& flow, double start, Stepper<Backend, Real>& stepper,
             Gauges<Backend, Real>& gauges)
      : flow_(flow), start_(start), stepper_(stepper), gauges_(gauges) {}

  /// Goes on from those that the state has, or else begins at its time.
  void restore(const SavedState& state) {
    window_ = Window(std::max(start_, state.clock.time), state.scalars);
    if (!window_.is_empty()) flow_.world().agree([&] { means_.restore(state); });
  }

  void sample(int set) {
    [[maybe_unused]] const auto range = Backend::trace("statistics");
    const Clock clock = flow_.read_control().clock;
    if (!window_.takes(clock)) return;
    Real* const pressure = flow_.spare[0];
    if (means_.takes_pressure_modes()) {
      stepper_.solve_pressure(set, Purpose::observe, pressure, Solution::modes);
    } else {
      stepper_.solve_pressure(set, Purpose::observe, pressure);
      gauges_.remove_mean(pressure);
    }
    typename RunningMeans<Backend, Real>::Sample fields{};
    auto next = fields.begin();
    for (const int c : flow_.setup.grid.named_axes()) *next++ = flow_.sets[1 - set][c];
    *next++ = pressure;
    *next = flow_.components(set)[Temperature];
    means_.blend(fields, window_.share_of(clock.time));
    window_.add(clock.time, gauges_.on_faces(set, clock.step));
    flow_.backend.wait();  // or the next steps would be charged for it
  }

  State state(const Clock& clock) const {
    return {clock, window_.scalars(), window_.is_empty() ? std::vector<Field>() : means_.fields()};
  }

  Results results() const {
    Results all = window_.friction(flow_.setup);
    all.append_range(window_.scalars());
    return all;
  }

 private:
  FlowSlab<Backend, Real>& flow_;
  double start_;
  Stepper<Backend, Real>& stepper_;
  Gauges<Backend, Real>& gauges_;
  Window window_{start_, {}};
  RunningMeans<Backend, Real> means_{flow_.link, flow_.setup, flow_.grid.view(), flow_.sets[tendency_set].scratch()};
};

}  // namespace halocline
