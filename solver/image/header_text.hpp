// Picks values out of the text in the headers of files.
#pragma once

#include <optional>
#include <string_view>

#include "solver/image/shape.hpp"

namespace halocline {

/// From the end of the first `opening` to the next `closing`, or to the end of the text.
std::optional<std::string_view> text_between(std::string_view text, std::string_view opening, char closing);

/// Throws BadInput unless `text` is a whole number from 0 up.
std::uint64_t parse_count(std::string_view text);

/// Of a list such as "3, 4, 5" or "3,".
Extents parse_extents(std::string_view list);

}  // namespace halocline
