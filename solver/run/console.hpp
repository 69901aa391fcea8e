#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <optional>
#include <string>

#include "comm/world.hpp"

namespace halocline {

/// Prints a line from the root. It is flushed, so that a batch job's log is current.
template <class... Arguments>
void say(const World& world, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (!world.is_root()) return;
  std::puts(fmt::format(format, std::forward<Arguments>(arguments)...).c_str());
  std::fflush(stdout);
}

/// The width of the terminal that shows this rank's output as it is written. Nothing where it goes to a log.
std::optional<int> terminal_columns();

/// The last line of a terminal, which is drawn again and again.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { erase(); }

  /// Cuts the text to fit. Whatever else is printed meanwhile starts on a line of its own.
  void draw(std::string text, int columns);
  void erase();

 private:
  int drawn_columns_ = 0;
};

}  // namespace halocline
