#pragma once

#include <optional>
#include <string>

#include "comm/world.hpp"
#include "kernels/backend.hpp"
#include "solver/case/case.hpp"
#include "solver/run/console.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// Tells the user how the run goes, by a bar on a terminal and by lines in a log, and what would make it go better.
class Progress {
 public:
  Progress(const World& world, const Case& setup, Model& model);

  /// Call once before the first step and after every batch of steps. Collective.
  void report(const Clock& clock);

 private:
  /// Sums over the batches, in which the older ones fade.
  struct Recent {
    double seconds = 0;
    double steps = 0;
    double time = 0;
  };

  void advise(const Clock& clock);
  void tell(const std::string& message);
  void measure(const Clock& before, const Clock& now);
  void show(const Clock& clock);
  double seconds_between_shows() const;
  std::string describe(const Clock& clock) const;
  /// Leaves room for the bar in 80 columns.
  std::string describe_briefly(const Clock& clock) const;
  std::string describe_speed() const;
  double seconds_left(const Clock& clock) const;

  World world_;
  const Time& time_;
  double cells_;
  Model& model_;
  bool has_warned_of_dt_ = false;
  Index next_advice_step_ = 100;  // 0 once it is given

  std::optional<Clock> previous_;
  Stopwatch since_start_;
  Stopwatch since_previous_;
  Recent recent_;
  std::optional<Stopwatch> since_shown_;
  std::optional<int> columns_;  // of the terminal, when last shown
  StatusLine bar_;
};

}  // namespace halocline
