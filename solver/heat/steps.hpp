#pragma once

#include "kernels/field_ops.hpp"
#include "solver/heat/heat_slab.hpp"

namespace halocline {

/// A way to take a solid through time, and the two fields that it works in. Every call is collective.
template <class Backend, class Real>
class HeatSteps {
 public:
  /// `rate` is the stiffness that limits the step.
  HeatSteps(HeatSlab<Backend>& solid, double rate) : solid_(solid), rate_(rate) {}
  HeatSteps(const HeatSteps&) = delete;
  HeatSteps& operator=(const HeatSteps&) = delete;
  virtual ~HeatSteps() = default;

  /// Takes a clock that no step of this case has left.
  virtual void begin(Clock clock) {
    clock.rate = rate_;
    clock.allowed_dt = 0;
    clock.change = unlimited;
    set_clock(clock);
  }

  /// Waits for the queued steps.
  virtual Clock clock() const { return download(solid_.backend, &solid_.control->clock); }
  virtual void set_clock(const Clock& now) { upload(solid_.backend, &solid_.control->clock, now); }

  /// Queues the steps and may return before they are done.
  virtual void advance(int steps) = 0;
  /// Empty unless a solve has failed.
  virtual std::string stall() const { return ""; }

  /// This rank's part of the temperature's volume integral, where the last step has left it in passing. Else null.
  const HeatContent* content() const { return has_content_ ? content_.data() : nullptr; }

  Real* temperature() const { return fields_[current_]; }
  StoredPlanes stored() const { return fields_.stored(current_); }
  void fill(const PlaneSource& source) const { fields_.fill(current_, source); }

 protected:
  /// Of so many steps, in as few passes as can be, and those alike.
  int steps_in_next_pass(int steps) const { return ceil_div(steps, ceil_div(steps, solid_.steps_per_pass)); }

  /// Where the last step of a batch adds.
  HeatContent* clear_content() {
    for_each(solid_.backend, 1, Assign<HeatContent>{content_.data(), nullptr});
    return content_.data();
  }

  HeatSlab<Backend>& solid_;
  const Time& time_ = solid_.setup.time;
  StepRule rule_ = time_.rule();
  double rate_;
  FieldSet<Backend, Real> fields_{solid_.backend, solid_.layout, 2};
  int current_ = 0;
  bool has_content_ = false;
  Buffer<Backend, HeatContent> content_{solid_.backend, 1};
};

}  // namespace halocline
