// The numbers that files store, and how they become labels.
#pragma once

#include <cstddef>
#include <span>

#include "solver/image/image.hpp"

namespace halocline {

struct SampleType {
  enum class Kind { boolean, unsigned_integer, signed_integer, floating, other };

  Kind kind = Kind::other;
  Index bytes = 0;
  bool is_swapped = false;  // from this machine's byte order
};

/// Fills `labels` from as many samples, which need no alignment. Throws BadInput at a value that is no label.
using Conversion = void (*)(const std::byte* samples, std::span<Label> labels);

/// Throws BadInput where there is none. `name` is what the file's format calls the type.
Conversion conversion_from(SampleType type, const std::string& name);

}  // namespace halocline
