#include "solver/io/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace halocline {

Hdf5File::Hdf5File(Path path, Use use) : path_(std::move(path)), use_(use) {
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "turn off its own error messages");
}

Hdf5File::Shape Hdf5File::shape(const std::string& name) const {
  const Hdf5Id space = own(H5Dget_space(open_dataset(name).get()), "find a data space");
  Shape shape(H5S_MAX_RANK);
  shape.resize(check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr), "read a shape"));
  return shape;
}

Hdf5Id Hdf5File::make_space(const Shape& shape) const {
  return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), "make a data space");
}

Hdf5Id Hdf5File::open_dataset(const std::string& name, hid_t access) const {
  return own(H5Dopen2(file_.get(), name.c_str(), access), "open " + name);
}

Hdf5File::Selection Hdf5File::select(Shape shape, Range planes, std::size_t count, std::size_t axis) const {
  Hdf5Id in_file = make_space(shape);
  Shape start(shape.size());
  start.at(axis) = planes.begin;
  shape.at(axis) = planes.size();
  if (std::ranges::fold_left(shape, hsize_t{1}, std::multiplies()) != count) {
    throw Hdf5Error(path_.string() + ": a dataset does not have the shape of its grid");
  }
  check(H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr),
        "select planes");
  return {std::move(in_file), make_space(shape)};
}

void Hdf5File::fail(const std::string& action) const {
  std::string cause = "no cause given";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  // MPI-IO does not pass the system's reason on.
  std::error_code unknown;
  const auto free = std::filesystem::space(std::filesystem::absolute(path_).parent_path(), unknown).available;
  if (use_ == Use::write && !unknown) {
    cause += fmt::format(". No space left on the disk, or in a quota? The disk has {} MB free", free / 1'000'000);
  }
  throw Hdf5Error(fmt::format("{}: HDF5 could not {}: {}", path_.string(), action, cause));
}

}  // namespace halocline
