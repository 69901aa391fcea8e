#include <fmt/format.h>

#include "solver/image/formats.hpp"
#include "solver/image/threads.hpp"
#include "solver/image/tiff_description.hpp"
#include "solver/image/tiff_file.hpp"

namespace halocline {
namespace {

struct Pages {
  PageFormat format;
  /// Kept because libtiff finds a page by its number only by walking the chain from the start.
  std::vector<std::uint64_t> directories;

  std::vector<int> shape_with(std::uint64_t count) const { return image_shape({count, format.height, format.width}); }
};

Pages find_pages(TiffFile& tiff) {
  Pages pages;
  do {
    if (tiff.is_thumbnail()) continue;
    const PageFormat format = tiff.checked_format();
    if (pages.directories.empty()) pages.format = format;
    pages.directories.push_back(tiff.directory());
    if (format != pages.format) {
      throw BadInput(fmt::format("has pages of unequal size or type: page 1 has {}, and page {} has {}",
                                 pages.format.description(), pages.directories.size(), format.description()));
    }
  } while (tiff.go_to_next());
  if (pages.directories.empty()) throw BadInput("has no pages but thumbnails");
  return pages;
}

class TiffImage : public Image {
 public:
  TiffImage(InputFile file, Pages pages)
      : file_(std::move(file)), pages_(std::move(pages)), shape_(pages_.shape_with(pages_.directories.size())) {}

  std::vector<int> shape() const override { return shape_; }

  void read(Range planes, std::span<Label> labels) const override {
    const bool is_one_page = pages_.directories.size() == 1;
    const Range pages = is_one_page ? Range{0, 1} : planes;
    const Range rows = is_one_page ? planes : Range{0, static_cast<int>(pages_.format.height)};
    const std::size_t page_size = labels.size() / pages.size();
    try_on_threads(pages.size(), [&](Range share) {
      TiffFile tiff(file_);
      for (int n = share.begin; n < share.end; ++n) {
        tiff.go_to(pages_.directories[pages.begin + n]);
        if (tiff.format() != pages_.format) throw BadInput("was changed while it was read");
        tiff.read(rows, labels.subspan(n * page_size, page_size));
      }
    });
  }

 private:
  InputFile file_;
  Pages pages_;
  std::vector<int> shape_;
};

}  // namespace

std::unique_ptr<Image> open_tiff(InputFile file) {
  TiffFile tiff(file);
  Pages pages = find_pages(tiff);
  const std::size_t count = pages.directories.size();
  tiff.go_to(pages.directories.front());
  const StatedStack stated = parse_description(tiff.description(), pages.format.size());
  // tifffile states one directory for bits too, though it then writes them all.
  if (count > 1 && count != stated.pages && stated.directories == StatedStack::Directories::one) {
    throw BadInput("holds several stacks. Save them as one");
  }
  if (stated.pages <= count) return std::make_unique<TiffImage>(std::move(file), std::move(pages));

  if (count == 1 && stated.directories != StatedStack::Directories::one_a_page) {
    if (const auto array = tiff.as_start_of(pages.shape_with(stated.pages))) return open_raw(std::move(file), *array);
  }
  throw BadInput(
      fmt::format("is truncated or damaged: its description states {} pages, but it has {}", stated.pages, count));
}

}  // namespace halocline
