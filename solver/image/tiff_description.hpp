// What ImageJ, tifffile and OME say about a stack in the description of its first page.
#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/portable.hpp"

namespace halocline {

struct StatedStack {
  /// With one directory, the other pages follow the first with none of their own.
  enum class Directories { one_a_page, one, either };

  std::uint64_t pages = 1;
  Directories directories = Directories::one_a_page;
};

/// Throws BadInput where the pages are more than the slices of one volume.
StatedStack parse_description(std::string_view description, Index page_size);

}  // namespace halocline
