#include "solver/image/tiff_description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "comm/errors.hpp"
#include "solver/image/header_text.hpp"

namespace halocline {
namespace {

using enum StatedStack::Directories;

/// Any one axis stands for the slices, since tifffile calls those of a plain volume channels when it writes for ImageJ.
std::uint64_t pages_along(Extents axes) {
  std::erase(axes, 1);
  if (axes.size() > 1) {
    throw BadInput(fmt::format(
        "has pages along {} axes ({}), such as channels or time frames as well as slices. Save one channel of one time "
        "frame",
        axes.size(), fmt::join(axes, " x ")));
  }
  return axes.empty() ? 1 : axes.front();
}

StatedStack from_imagej(std::string_view description) {
  const auto count = [&](const char* key) { return parse_count(text_between(description, key, '\n').value_or("1")); };
  const std::uint64_t pages = pages_along({count("\nframes="), count("\nslices="), count("\nchannels=")});
  return {std::max(pages, count("\nimages=")), either};
}

StatedStack from_ome(std::string_view description) {
  const auto count = [&](const char* key) { return parse_count(text_between(description, key, '"').value_or("1")); };
  return {pages_along({count(" SizeT=\""), count(" SizeZ=\""), count(" SizeC=\"")})};
}

/// `extents` are those of the array that was saved, whose last axes make up a page.
StatedStack from_tifffile(Extents extents, Index page_size, bool lacks_directories) {
  Extents in_page;
  for (; !extents.empty() && product(in_page) < page_size; extents.pop_back()) in_page.push_back(extents.back());
  if (product(in_page) == page_size) return {pages_along(extents), lacks_directories ? one : one_a_page};
  if (lacks_directories) throw BadInput("is damaged: its page does not have the size that its description states");
  // Programs that crop or scale a stack may keep its description.
  return {};
}

}  // namespace

StatedStack parse_description(std::string_view description, Index page_size) {
  if (description.starts_with("ImageJ=")) return from_imagej(description);
  if (description.contains("<OME ")) return from_ome(description);
  const auto json = nlohmann::json::parse(description, nullptr, false);
  const auto shape = json.find("shape");
  const auto is_length = [](const nlohmann::json& value) { return value.is_number_unsigned(); };
  if (shape == json.end() || !shape->is_array() || !std::all_of(shape->begin(), shape->end(), is_length)) return {};
  return from_tifffile(shape->get<Extents>(), page_size, json.contains("truncated") && json["truncated"] == true);
}

}  // namespace halocline
