#include "solver/io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <functional>
#include <numeric>

namespace halocline {
namespace {

/// Returns what an HDF5 call returned, or throws with the innermost cause that HDF5 recorded.
template <class Status>
Status check(Status status, const Path& path, const std::string& action) {
  if (status >= 0) return status;
  std::string cause = "no cause given";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  throw Hdf5Error(fmt::format("{}: HDF5 could not {}: {}", path.string(), action, cause));
}

Hdf5Id own(hid_t id, const Path& path, const std::string& action) { return Hdf5Id(check(id, path, action)); }

Hdf5Id file_access(const Path& path) {
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), path, "turn off its own error messages");
  return own(H5Pcreate(H5P_FILE_ACCESS), path, "make a property list");
}

Hdf5Id make_space(const std::vector<hsize_t>& shape, const Path& path) {
  return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), path, "make a data space");
}

Hdf5Id open_dataset(hid_t file, const std::string& name, const Path& path) {
  return own(H5Dopen2(file, name.c_str(), H5P_DEFAULT), path, "open " + name);
}

std::vector<hsize_t> shape_of(hid_t dataset, const Path& path) {
  const Hdf5Id space = own(H5Dget_space(dataset), path, "find a data space");
  std::vector<hsize_t> shape(H5S_MAX_RANK);
  shape.resize(check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr), path, "read a shape"));
  return shape;
}

/// Some planes of a dataset, and the `count` values in memory that match them.
struct Selection {
  Hdf5Id in_file;
  Hdf5Id in_memory;

  Selection(std::vector<hsize_t> shape, Range planes, std::size_t count, const Path& path)
      : in_file(make_space(shape, path)) {
    std::vector<hsize_t> start(shape.size());
    start.at(0) = planes.begin;
    shape.at(0) = planes.size();
    if (std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies()) != count) {
      throw Hdf5Error(path.string() + ": a dataset does not have the shape of its grid");
    }
    check(H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr), path,
          "select planes");
    in_memory = make_space(shape, path);
  }
};

template <class Info>
herr_t collect_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Hdf5Writer::Hdf5Writer(const World& world, Path path) : world_(world), path_(std::move(path)) {
  const Hdf5Id access = file_access(path_);
  check(H5Pset_fapl_mpio(access.get(), world_.communicator(), MPI_INFO_NULL), path_, "choose MPI-IO");
  file_ = own(H5Fcreate(draft_of(path_).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get()), path_, "create the file");
}

void Hdf5Writer::attribute(const std::string& name, Index value) { attribute(name, H5T_NATIVE_INT64, &value); }
void Hdf5Writer::attribute(const std::string& name, double value) { attribute(name, H5T_NATIVE_DOUBLE, &value); }

void Hdf5Writer::attribute(const std::string& name, hid_t type, const void* value) {
  const Hdf5Id id =
      own(H5Acreate2(file_.get(), name.c_str(), type, make_space({}, path_).get(), H5P_DEFAULT, H5P_DEFAULT), path_,
          "create " + name);
  check(H5Awrite(id.get(), type, value), path_, "write " + name);
}

Hdf5Id Hdf5Writer::create(const std::string& name, hid_t type, const std::vector<hsize_t>& shape) {
  const Hdf5Id space = make_space(shape, path_);
  return own(H5Dcreate2(file_.get(), name.c_str(), type, space.get(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), path_,
             "create " + name);
}

Hdf5Id Hdf5Writer::create_whole(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                                const void* values) {
  Hdf5Id dataset = create(name, type, shape);
  if (world_.is_root()) {
    check(H5Dwrite(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), path_, "write " + name);
  }
  return dataset;
}

void Hdf5Writer::text(const std::string& name, const std::string& value) {
  const Hdf5Id type = own(H5Tcopy(H5T_C_S1), path_, "make a string type");
  check(H5Tset_size(type.get(), value.size() + 1), path_, "size a string type");
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8), path_, "choose UTF-8");
  create_whole(name, type.get(), {}, value.c_str());
}

void Hdf5Writer::scale(const std::string& name, const std::vector<double>& values) {
  const Hdf5Id dataset = create_whole(name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
  check(H5DSset_scale(dataset.get(), name.c_str()), path_, "make a scale of " + name);
}

void Hdf5Writer::field(const std::string& name, const std::vector<std::string>& scales, Range planes,
                       const PlaneSource& source, bool is_single) {
  std::vector<Hdf5Id> axes;
  std::vector<hsize_t> shape;
  for (const std::string& scale : scales) {
    axes.push_back(open_dataset(file_.get(), scale, path_));
    shape.push_back(shape_of(axes.back().get(), path_).at(0));
  }
  const Hdf5Id dataset = create(name, is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, shape);
  for (unsigned axis = 0; axis < axes.size(); ++axis) {
    check(H5DSattach_scale(dataset.get(), axes[axis].get(), axis), path_, "attach a scale to " + name);
  }
  // A slab is one run of bytes in the file, so each rank writes on its own, in as many pieces as it likes.
  const auto plane_size = std::accumulate(shape.begin() + 1, shape.end(), hsize_t{1}, std::multiplies());
  for_each_piece(source, planes, static_cast<int>(plane_size), [&](Range piece, std::span<const double> values) {
    const Selection part(shape, piece, values.size(), path_);
    check(H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT,
                   values.data()),
          path_, "write " + name);
  });
}

void Hdf5Writer::finish() {
  // Closing does not sync, and each rank must sync what it wrote.
  check(H5Fflush(file_.get(), H5F_SCOPE_GLOBAL), path_, "flush the file");
  check(H5Fclose(file_.release()), path_, "close the file");
  world_.barrier();
  world_.on_root([&] { publish(path_); });
}

Hdf5Reader::Hdf5Reader(Path path) : path_(std::move(path)) {
  const Hdf5Id access = file_access(path_);
  // Finished files never change, and many cluster file systems have no locks.
  check(H5Pset_file_locking(access.get(), false, true), path_, "turn off locking");
  file_ = own(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access.get()), path_, "open the file");
}

std::vector<std::string> Hdf5Reader::attribute_names() const {
  std::vector<std::string> names;
  check(H5Aiterate2(file_.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names), path_, "list attributes");
  return names;
}

std::vector<std::string> Hdf5Reader::dataset_names() const {
  std::vector<std::string> names;
  check(H5Literate(file_.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names), path_, "list datasets");
  return names;
}

void Hdf5Reader::read_attribute(const std::string& name, hid_t type, void* value) const {
  const Hdf5Id id = own(H5Aopen(file_.get(), name.c_str(), H5P_DEFAULT), path_, "open " + name);
  const Hdf5Id space = own(H5Aget_space(id.get()), path_, "find a data space");
  if (H5Sget_simple_extent_npoints(space.get()) != 1) throw Hdf5Error(path_.string() + ": " + name + " is no scalar");
  check(H5Aread(id.get(), type, value), path_, "read " + name);
}

Index Hdf5Reader::integer_attribute(const std::string& name) const {
  Index value = 0;
  read_attribute(name, H5T_NATIVE_INT64, &value);
  return value;
}

double Hdf5Reader::real_attribute(const std::string& name) const {
  double value = 0;
  read_attribute(name, H5T_NATIVE_DOUBLE, &value);
  return value;
}

std::string Hdf5Reader::text(const std::string& name) const {
  const Hdf5Id dataset = open_dataset(file_.get(), name, path_);
  const Hdf5Id type = own(H5Dget_type(dataset.get()), path_, "find the type of " + name);
  std::vector<char> value(H5Tget_size(type.get()) + 1);
  check(H5Dread(dataset.get(), type.get(), make_space({}, path_).get(), H5S_ALL, H5P_DEFAULT, value.data()), path_,
        "read " + name);
  return value.data();
}

std::vector<hsize_t> Hdf5Reader::shape(const std::string& name) const {
  return shape_of(open_dataset(file_.get(), name, path_).get(), path_);
}

void Hdf5Reader::read(const std::string& name, Range planes, std::span<double> values) const {
  const Selection part(shape(name), planes, values.size(), path_);
  check(H5Dread(open_dataset(file_.get(), name, path_).get(), H5T_NATIVE_DOUBLE, part.in_memory.get(),
                part.in_file.get(), H5P_DEFAULT, values.data()),
        path_, "read " + name);
}

}  // namespace halocline
