#include "solver/image/header_text.hpp"

#include <algorithm>
#include <charconv>

#include "comm/errors.hpp"

namespace halocline {

std::optional<std::string_view> text_between(std::string_view text, std::string_view opening, char closing) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find(closing));
}

std::uint64_t parse_count(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  // Python 2 ends a long integer with L.
  if (error != std::errc() || text.find_first_not_of("L \r", end - text.data()) != std::string_view::npos) {
    throw BadInput("is damaged: its header states an impossible size");
  }
  return count;
}

Extents parse_extents(std::string_view list) {
  Extents extents;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    extents.push_back(parse_count(list.substr(start, end - start)));
    start = end + 1;
  }
  return extents;
}

}  // namespace halocline
