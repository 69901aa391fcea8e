#pragma once

#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// Tells the user how the run goes, and what would make it go better.
class Progress {
 public:
  Progress(const World& world, const Time& time, Model& model) : world_(world), time_(time), model_(model) {}

  /// Collective.
  void report(const Clock& clock);

 private:
  World world_;
  const Time& time_;
  Model& model_;
  Stopwatch since_report_;
  bool has_warned_of_dt_ = false;
  Index next_advice_step_ = 100;  // 0 once it is given
};

}  // namespace halocline
