#include "solver/run/progress.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halocline {
namespace {

/// Long enough to even out the pauses for output, and short enough to follow a changing dt.
constexpr double fading_seconds = 15;

/// Nothing for a run that ends only when it is steady.
std::optional<double> part_done(const Time& time, const Clock& clock) {
  if (time.end == Time().end && time.steps == Time().steps) return std::nullopt;
  if (time.is_reached(clock)) return 1;
  return std::max(clock.time / time.end, static_cast<double>(clock.step) / static_cast<double>(time.steps));
}

int percent(double done) { return static_cast<int>(100 * done); }

std::string describe_duration(double seconds) {
  constexpr double day = 86400;
  if (seconds >= 4 * day) return fmt::format("{:.3g} days", seconds / day);
  const auto whole = static_cast<int>(std::ceil(seconds));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// Takes its width in fives, so that it stays still while the numbers beside it change.
std::string draw_bar(double done, Index room) {
  const Index width = std::min<Index>((room - 3) / 5 * 5, 40);
  if (width <= 0) return "";
  return fmt::format("[{:-<{}}] ", std::string(static_cast<std::size_t>(done * width), '#'), width);
}

}  // namespace

Progress::Progress(const World& world, const Case& setup, Model& model)
    : world_(world), time_(setup.time), cells_(static_cast<double>(setup.grid.cells())), model_(model) {}

void Progress::report(const Clock& clock) {
  advise(clock);
  if (!world_.is_root()) return;
  if (previous_) {
    measure(*previous_, clock);
    const bool is_due = !since_shown_ || since_shown_->seconds() >= seconds_between_shows();
    if (is_due || (columns_ && time_.is_reached(clock))) show(clock);
  }
  previous_ = clock;
  since_previous_ = {};
}

void Progress::advise(const Clock& clock) {
  if (time_.dt && *time_.dt * clock.rate > 1 && !std::exchange(has_warned_of_dt_, true)) {
    tell(fmt::format("Warning: at step {}, time.dt is above {:.3g}, the largest step that is sure to be stable",
                     clock.step, 1 / clock.rate));
  }
  // The first steps say little of a flow that starts at rest, and later ones change slowly.
  if (!time_.dt && (clock.step >= next_advice_step_ || time_.is_reached(clock)) && next_advice_step_ > 0) {
    const std::string advice = model_.advice();
    if (!advice.empty()) tell(advice);
    next_advice_step_ = advice.empty() ? 2 * clock.step : 0;
  }
}

void Progress::tell(const std::string& message) {
  bar_.erase();
  say(world_, "{}", message);
}

void Progress::measure(const Clock& before, const Clock& now) {
  const double seconds = since_previous_.seconds();
  const double kept = std::exp(-seconds / fading_seconds);
  recent_ = {kept * recent_.seconds + seconds, kept * recent_.steps + static_cast<double>(now.step - before.step),
             kept * recent_.time + (now.time - before.time)};
}

void Progress::show(const Clock& clock) {
  since_shown_.emplace();
  columns_ = terminal_columns();
  const std::optional<double> done = part_done(time_, clock);
  if (!columns_) return say(world_, "{}{}", describe(clock), done ? fmt::format("  {}%", percent(*done)) : "");
  if (!done) return bar_.draw(describe(clock), *columns_);
  const std::string text =
      fmt::format("{:>3}%  {}", percent(*done), *columns_ >= 110 ? describe(clock) : describe_briefly(clock));
  bar_.draw(draw_bar(*done, *columns_ - std::ssize(text)) + text, *columns_);
}

double Progress::seconds_between_shows() const {
  return columns_ ? 0.2 : std::clamp(since_start_.seconds() / 10, 2.0, 60.0);
}

std::string Progress::describe(const Clock& clock) const {
  if (time_.is_absent) return fmt::format("iteration {}  error {:.3g}  {}", clock.step, clock.change, describe_speed());
  return fmt::format("step {}  {}{}", clock.step, describe_briefly(clock),
                     clock.change < unlimited ? fmt::format("  change {:.3g}", clock.change) : "");
}

std::string Progress::describe_briefly(const Clock& clock) const {
  return fmt::format("time {:.6g}  dt {:.3g}  {}{}", clock.time, clock.dt, describe_speed(),
                     part_done(time_, clock) ? fmt::format("  {} left", describe_duration(seconds_left(clock))) : "");
}

std::string Progress::describe_speed() const {
  return fmt::format("{:.3g} ns/cell/step", 1e9 * recent_.seconds / (recent_.steps * cells_));
}

double Progress::seconds_left(const Clock& clock) const {
  if (time_.is_reached(clock)) return 0;
  return recent_.seconds * std::min(static_cast<double>(time_.steps - clock.step) / recent_.steps,
                                    (time_.end - clock.time) / recent_.time);
}

}  // namespace halocline
