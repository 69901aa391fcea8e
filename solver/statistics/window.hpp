#pragma once

#include "solver/case/case.hpp"
#include "solver/grid/state.hpp"

namespace halocline {

/// The span of time that statistics cover, and the means over it of what is measured on the faces of the box.
/// A sample stands for the time since the one before, so the weights add up to the span.
class Window {
 public:
  /// It begins at `start`, unless the scalars are those of one that goes on.
  Window(double start, const std::map<std::string, double>& saved);

  bool is_empty() const { return samples_ == 0; }
  /// Whether a sample would stand for any time.
  bool takes(const Clock& clock) const { return clock.time - end_ > same_time_tolerance * clock.dt; }
  /// That of a sample at this time, in the means.
  double share_of(double time) const { return (time - end_) / (time - start_); }
  void add(double time, const Results& on_faces);

  /// For a checkpoint. Their names begin with `prefix`.
  std::map<std::string, double> scalars() const;
  /// Of the mean stress on the no-slip walls: the friction velocity and its Reynolds number, where there are any.
  Results friction(const Case& setup) const;

  static inline const std::string prefix = "statistics.";

 private:
  double start_;
  double end_;
  double samples_ = 0;
  std::map<std::string, double> means_;
};

}  // namespace halocline
