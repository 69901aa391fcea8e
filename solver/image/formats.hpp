// The readers behind open_image. Their BadInput gives the reason alone, to follow the file's name.
#pragma once

#include "comm/errors.hpp"
#include "solver/image/image.hpp"
#include "solver/image/input_file.hpp"
#include "solver/image/samples.hpp"
#include "solver/image/shape.hpp"

namespace halocline {

/// An array that lies in a file in one piece, uncompressed.
struct RawArray {
  std::uint64_t offset = 0;
  std::vector<int> shape;
  Index sample_bytes = 0;
  Conversion convert = nullptr;
  bool is_fortran_order = false;

  std::uint64_t bytes() const { return shape.front() * plane_size(shape) * sample_bytes; }
};

std::unique_ptr<Image> open_raw(InputFile file, const RawArray& array);
std::unique_ptr<Image> open_npy(InputFile file);
std::unique_ptr<Image> open_tiff(InputFile file);
/// Also throws Hdf5Error.
std::unique_ptr<Image> open_hdf5(const Path& path, const std::string& dataset);

}  // namespace halocline
