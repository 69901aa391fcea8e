#pragma once

#include <tiffio.h>

#include "solver/image/formats.hpp"

namespace halocline {

/// What the pages of a stack have in common.
struct PageFormat {
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint16_t bits = 0;
  std::uint16_t sample_format = 0;

  bool operator==(const PageFormat&) const = default;
  Index size() const { return Index{height} * width; }
  bool is_packed() const { return bits == 1 || bits == 2 || bits == 4; }
  std::string type_name() const;
  std::string description() const;
  Conversion conversion(bool is_swapped = false) const;
};

/// One handle of libtiff's, for one thread. It is at one page at a time, and at the first to begin with.
class TiffFile {
 public:
  explicit TiffFile(const InputFile& file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// Where the page's directory is in the file.
  std::uint64_t directory() const { return TIFFCurrentDirOffset(tiff_.get()); }
  void go_to(std::uint64_t directory);
  /// False at the last page. Throws where the chain of directories is broken.
  bool go_to_next();

  bool is_thumbnail() const;
  std::string description() const;
  PageFormat format() const;
  /// Throws unless the page has one sample a pixel, and all of them are in the file.
  PageFormat checked_format() const;
  /// The array that starts with this page, if the page is stored as a raw one.
  std::optional<RawArray> as_start_of(const std::vector<int>& shape) const;
  void read(Range rows, std::span<Label> labels);

 private:
  /// A strip or a tile.
  struct Block {
    Index height = 0;
    Index width = 0;
  };

  template <class T>
  T field(std::uint32_t tag) const;
  bool is_tiled() const { return TIFFIsTiled(tiff_.get()) != 0; }
  Block block() const;
  std::uint16_t compression() const;
  void require_pixels() const;
  /// Throws with the first error that libtiff has reported since the last check.
  void check(bool succeeded, const char* what);

  const InputFile& file_;
  std::string error_;
  Handle<TIFF*, TIFFClose> tiff_;
};

}  // namespace halocline
