// A scan whose voxels are labels: a TIFF stack, a .npy file, or a dataset of an HDF5 file.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/portable.hpp"

namespace halocline {

using Label = std::int32_t;

/// Reads on one rank, with no word to the others. Every call throws BadInput with the file's name and the reason.
class Image {
 public:
  virtual ~Image() = default;

  /// [z, y, x], or [y, x] where there is one page.
  virtual std::vector<int> shape() const = 0;
  /// Reads `planes` along the slowest axis of the shape, and no more of the file than that takes.
  virtual void read(Range planes, std::span<Label> labels) const = 0;
};

/// `location` is a path, or "file.h5:/dataset".
std::unique_ptr<Image> open_image(const std::string& location);

inline std::vector<int> shape_of_image(const std::string& location) { return open_image(location)->shape(); }

}  // namespace halocline
