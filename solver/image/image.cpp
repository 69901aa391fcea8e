#include "solver/image/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solver/image/formats.hpp"
#include "solver/io/hdf5.hpp"

namespace halocline {
namespace {

using namespace std::string_view_literals;

struct Location {
  Path path;
  std::string dataset;
};

/// The names of files and of datasets may hold colons too, so the path is the longest that exists.
Location split(const std::string& location) {
  for (std::size_t end = location.size(); end != 0 && end != std::string::npos; end = location.rfind(':', end - 1)) {
    const Path path = location.substr(0, end);
    std::error_code unknown;
    if (std::filesystem::exists(path, unknown)) return {path, location.substr(std::min(end + 1, location.size()))};
  }
  return {location, ""};
}

bool is_tiff(const InputFile& file) {
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](std::string_view signature) { return file.has_at(0, signature); });
}

bool is_hdf5(const InputFile& file) {
  // The signature follows a user block, if there is one, as in MATLAB's files.
  for (std::uint64_t offset = 0; offset < file.size(); offset = std::max<std::uint64_t>(2 * offset, 512)) {
    if (file.has_at(offset, "\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

std::unique_ptr<Image> open_by_signature(const Location& location) {
  InputFile file(location.path);
  if (const bool is_npy = file.has_at(0, "\x93NUMPY"); is_npy || is_tiff(file)) {
    if (!location.dataset.empty()) throw BadInput("only an HDF5 file has datasets. Give the file's name alone");
    return is_npy ? open_npy(std::move(file)) : open_tiff(std::move(file));
  }
  if (is_hdf5(file)) return open_hdf5(location.path, location.dataset);
  if (file.has_at(0, "PK\3\4")) throw BadInput("is a zip archive, such as a .npz file. Unpack it first");
  throw BadInput("is not a TIFF, .npy or HDF5 file. Convert it to one of these");
}

/// Gives the faults of any format the name of the file, and the one type.
class NamedImage : public Image {
 public:
  explicit NamedImage(std::string location) : location_(std::move(location)) {
    naming_faults([&] { image_ = open_by_signature(split(location_)); });
  }

  std::vector<int> shape() const override { return image_->shape(); }

  void read(Range planes, std::span<Label> labels) const override {
    const std::vector<int> lengths = shape();
    if (planes.begin < 0 || planes.end > lengths.front() || std::ssize(labels) != planes.size() * plane_size(lengths)) {
      throw std::invalid_argument(location_ + ": the planes asked for do not match the image or their buffer");
    }
    if (!labels.empty()) naming_faults([&] { image_->read(planes, labels); });
  }

 private:
  template <class Work>
  void naming_faults(Work work) const {
    try {
      work();
    } catch (const BadInput& fault) {
      throw BadInput(fmt::format("{}: {}", location_, fault.what()));
    } catch (const Hdf5Error& fault) {
      throw BadInput(fmt::format("{}. The file may be truncated, damaged, or written for a newer HDF5", fault.what()));
    }
  }

  std::string location_;
  std::unique_ptr<Image> image_;
};

}  // namespace

std::unique_ptr<Image> open_image(const std::string& location) { return std::make_unique<NamedImage>(location); }

}  // namespace halocline
