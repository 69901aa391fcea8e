#include "solver/io/hdf5_writer.hpp"

#include <hdf5_hl.h>

#include <future>

namespace halocline {
namespace {

Hdf5File::Shape shape_of(const std::vector<Scale>& scales) {
  Hdf5File::Shape shape(scales.size());
  std::ranges::transform(scales, shape.begin(), &Scale::size);
  return shape;
}

}  // namespace

Hdf5Writer::Hdf5Writer(const World& world, Path path) : Hdf5File(std::move(path), Use::write), world_(world) {
  const Hdf5Id access = make_list(H5P_FILE_ACCESS);
  check(H5Pset_fapl_mpio(access.get(), world_.communicator(), MPI_INFO_NULL), "choose MPI-IO");
  // From this version on, HDF5 checks its own structures before it trusts them.
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18), "choose its format");
  const Hdf5Id creation = make_list(H5P_FILE_CREATE);
  check(H5Pset_obj_track_times(creation.get(), false), "leave out the date");
  file_ = own(H5Fcreate(draft_of(path_).c_str(), H5F_ACC_TRUNC, creation.get(), access.get()), "create the file");
  draft_.emplace(draft_of(path_));
}

void Hdf5Writer::attribute(const std::string& name, Index value) {
  attach(file_.get(), name, H5T_NATIVE_INT64, &value);
  checksum_ += attribute_term(name, static_cast<double>(value));
}

void Hdf5Writer::attribute(const std::string& name, double value) {
  attach(file_.get(), name, H5T_NATIVE_DOUBLE, &value);
  checksum_ += attribute_term(name, value);
}

void Hdf5Writer::text(const std::string& name, const std::string& value) {
  const Hdf5Id type = own(H5Tcopy(H5T_C_S1), "make a string type");
  check(H5Tset_size(type.get(), value.size() + 1), "size a string type");
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8), "choose UTF-8");
  create_whole(name, type.get(), {}, std::as_bytes(std::span(value.c_str(), value.size() + 1)));
}

void Hdf5Writer::scale(const std::string& name, const std::vector<double>& values) {
  if (!scales_.insert(name).second) return;
  const Hdf5Id dataset = create_whole(name, H5T_NATIVE_DOUBLE, {values.size()}, std::as_bytes(std::span(values)));
  check(H5DSset_scale(dataset.get(), name.c_str()), "make a scale of " + name);
}

void Hdf5Writer::array(const std::string& name, const std::vector<Scale>& scales, const std::vector<double>& values) {
  attach_scales(create_whole(name, H5T_NATIVE_DOUBLE, shape_of(scales), std::as_bytes(std::span(values))), scales);
}

bool Hdf5Writer::field(const std::string& name, const std::vector<Scale>& scales, const StoredPlanes& values) {
  const Shape extents = shape_of(scales);
  const hid_t type = values.is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const Hdf5Id dataset = create(name, type, extents);
  attach_scales(dataset, scales);
  // A slab is one run of bytes in the file, so each rank writes on its own, in as many pieces as it likes.
  Digest digest;
  values.for_each_piece([&](const StoredPlanes& piece) {
    [[maybe_unused]] const auto meanwhile = std::async(std::launch::async, [&] { digest.add(piece); });
    const Selection part = select(extents, piece.planes, piece.bytes.size() / H5Tget_size(type));
    check(H5Dwrite(dataset.get(), type, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT, piece.bytes.data()),
          "write " + name);
    draft_->start_sync();
  });
  attach_checksum(dataset, name, digest.checksum);
  return digest.is_finite;
}

void Hdf5Writer::finish() {
  attach(file_.get(), checksum_attribute, H5T_NATIVE_UINT64, &checksum_);
  check(H5Fclose(file_.release()), "close the file");
  // Closing does not sync, and each node must sync what it wrote.
  draft_->sync();
  world_.barrier();
  world_.on_root([&] { publish(path_); });
}

void Hdf5Writer::attach(hid_t owner, const std::string& name, hid_t type, const void* value) {
  const Hdf5Id id =
      own(H5Acreate2(owner, name.c_str(), type, make_space({}).get(), H5P_DEFAULT, H5P_DEFAULT), "create " + name);
  check(H5Awrite(id.get(), type, value), "write " + name);
}

void Hdf5Writer::attach_scales(const Hdf5Id& dataset, const std::vector<Scale>& scales) {
  for (unsigned axis = 0; const auto& [name, values] : scales) {
    scale(name, values);
    check(H5DSattach_scale(dataset.get(), open_dataset(name).get(), axis++), "attach the scale " + name);
  }
}

Hdf5Id Hdf5Writer::create(const std::string& name, hid_t type, const Shape& shape) {
  const Hdf5Id creation = make_list(H5P_DATASET_CREATE);
  check(H5Pset_obj_track_times(creation.get(), false), "leave out the date");
  return own(
      H5Dcreate2(file_.get(), name.c_str(), type, make_space(shape).get(), H5P_DEFAULT, creation.get(), H5P_DEFAULT),
      "create " + name);
}

Hdf5Id Hdf5Writer::create_whole(const std::string& name, hid_t type, const Shape& shape,
                                std::span<const std::byte> values) {
  Hdf5Id dataset = create(name, type, shape);
  if (world_.is_root()) {
    check(H5Dwrite(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), "write " + name);
  }
  attach_checksum(dataset, name, world_.is_root() ? checksum_of(values) : 0);
  return dataset;
}

void Hdf5Writer::attach_checksum(const Hdf5Id& dataset, const std::string& name, Checksum share) {
  const Checksum checksum = world_.sum(share);
  attach(dataset.get(), checksum_attribute, H5T_NATIVE_UINT64, &checksum);
  checksum_ += dataset_term(name, checksum);
}

}  // namespace halocline
