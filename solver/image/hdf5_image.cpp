#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "solver/image/formats.hpp"
#include "solver/image/threads.hpp"
#include "solver/io/hdf5_reader.hpp"

namespace halocline {
namespace {

SampleType::Kind kind_of(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      return SampleType::Kind::floating;
    case H5T_ENUM:
      // This is how h5py stores bool.
      if (H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0) {
        return SampleType::Kind::boolean;
      }
      [[fallthrough]];
    case H5T_INTEGER:
      return H5Tget_sign(type) == H5T_SGN_NONE ? SampleType::Kind::unsigned_integer : SampleType::Kind::signed_integer;
    default:
      return SampleType::Kind::other;
  }
}

class Hdf5Image : public Image, private Hdf5Reader {
 public:
  Hdf5Image(const Path& path, const std::string& name) : Hdf5Reader(path), name_(name) {
    if (!has_dataset(name)) fail_with_datasets();
    extents_ = Hdf5Reader::shape(name);
    shape_ = image_shape({extents_.begin(), extents_.end()});
    axis_ = std::ranges::find(extents_, shape_.front()) - extents_.begin();
    type_ = own(H5Tget_native_type(type_of(name).get(), H5T_DIR_ASCEND), "find the type of " + name);
    sample_bytes_ = static_cast<Index>(H5Tget_size(type_.get()));
    convert_ = conversion_from({kind_of(type_.get()), sample_bytes_},
                               "values other than integers and floats of up to 64 bits");

    const Hdf5Id layout = own(H5Dget_create_plist(open_dataset(name).get()), "find the layout of " + name);
    require_filters(layout.get());
    dataset_ = open_dataset(name, access_for(layout.get()).get());
  }

  std::vector<int> shape() const override { return shape_; }

  void read(Range planes, std::span<Label> labels) const override {
    const Selection part = select(extents_, planes, labels.size(), axis_);
    const auto samples = std::make_unique_for_overwrite<std::byte[]>(labels.size() * sample_bytes_);
    check(H5Dread(dataset_.get(), type_.get(), part.in_memory.get(), part.in_file.get(), H5P_DEFAULT, samples.get()),
          "read " + name_);
    const Index size = plane_size(shape_);
    try_on_threads(planes.size(), [&](Range share) {
      convert_(&samples[share.begin * size * sample_bytes_], labels.subspan(share.begin * size, share.size() * size));
    });
  }

 private:
  [[noreturn]] void fail_with_datasets() const {
    constexpr std::size_t max_listed = 20;
    const std::vector<std::string> paths = dataset_paths();
    if (paths.empty()) throw BadInput("is an HDF5 file with no datasets");
    const std::size_t listed = std::min(paths.size(), max_listed);
    throw BadInput(fmt::format("{}. Name one, as in {}:{}. The file has {}{}",
                               name_.empty() ? "is an HDF5 file, but no dataset is named" : "there is no such dataset",
                               path_.string(), paths.front(), fmt::join(paths.begin(), paths.begin() + listed, ", "),
                               listed < paths.size() ? fmt::format(" and {} more", paths.size() - listed) : ""));
  }

  /// HDF5's own message would be about a folder of plugins.
  void require_filters(hid_t layout) const {
    for (int n = 0; n < H5Pget_nfilters(layout); ++n) {
      std::array<char, 32> name{};
      const H5Z_filter_t filter = check(
          H5Pget_filter2(layout, n, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr), "find a filter");
      if (H5Zfilter_avail(filter) <= 0) {
        throw BadInput(fmt::format("is compressed with {:?} (filter {}), which this HDF5 lacks. Save it with gzip",
                                   name.data(), filter));
      }
    }
  }

  /// Caches the chunks that one plane crosses. Otherwise each read of a few planes would decompress them again.
  Hdf5Id access_for(hid_t layout) const {
    constexpr double max_cache_bytes = 1 << 30;
    constexpr double max_slots = 1 << 20;
    Hdf5Id access = make_list(H5P_DATASET_ACCESS);
    if (H5Pget_layout(layout) != H5D_CHUNKED) return access;
    Shape chunk(extents_.size(), 1);
    check(H5Pget_chunk(layout, static_cast<int>(chunk.size()), chunk.data()), "find the shape of the chunks");
    double slots = 1;
    double bytes = sample_bytes_;
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
      const hsize_t count = axis == axis_ ? 1 : (extents_[axis] - 1) / std::max<hsize_t>(chunk[axis], 1) + 1;
      slots *= std::bit_ceil(count);  // as HDF5 does when it hashes a chunk's position
      bytes *= count * chunk[axis];
    }
    check(H5Pset_chunk_cache(access.get(), std::min(slots, max_slots), std::min(bytes, max_cache_bytes), 1.0),
          "set the size of its cache");
    return access;
  }

  std::string name_;
  Shape extents_;
  std::vector<int> shape_;
  std::size_t axis_ = 0;  // of the extents, which is the slowest of the shape
  Hdf5Id type_;
  Index sample_bytes_ = 0;
  Conversion convert_ = nullptr;
  Hdf5Id dataset_;  // the cache lasts while it is open
};

}  // namespace

std::unique_ptr<Image> open_hdf5(const Path& path, const std::string& dataset) {
  return std::make_unique<Hdf5Image>(path, dataset);
}

}  // namespace halocline
