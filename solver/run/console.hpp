#pragma once

#include <fmt/format.h>

#include <cstdio>

#include "comm/world.hpp"

namespace halocline {

/// Prints a line from the root. It is flushed, so that a batch job's log is current.
template <class... Arguments>
void say(const World& world, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (!world.is_root()) return;
  std::puts(fmt::format(format, std::forward<Arguments>(arguments)...).c_str());
  std::fflush(stdout);
}

}  // namespace halocline
