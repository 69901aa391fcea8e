// What the HDF5 writer and reader share.
#pragma once

#include <hdf5.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/handle.hpp"
#include "solver/io/checksum.hpp"
#include "solver/io/files.hpp"

namespace halocline {

class Hdf5Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Owns an HDF5 identifier of any kind.
using Hdf5Id = Handle<hid_t, H5Idec_ref, H5I_INVALID_HID>;

/// The attribute that each dataset has, and the file too.
inline const std::string checksum_attribute = "checksum";

class Hdf5File {
 public:
  using Shape = std::vector<hsize_t>;

  Shape shape(const std::string& name) const;

 protected:
  /// Some planes of a dataset, and the space in memory that matches them.
  struct Selection {
    Hdf5Id in_file;
    Hdf5Id in_memory;
  };

  enum class Use { read, write };

  Hdf5File(Path path, Use use);

  /// Returns what an HDF5 call returned, or throws with the innermost cause that HDF5 recorded.
  template <class Status>
  Status check(Status status, const std::string& action) const {
    if (status < 0) fail(action);
    return status;
  }
  Hdf5Id own(hid_t id, const std::string& action) const { return Hdf5Id(check(id, action)); }
  Hdf5Id make_list(hid_t kind) const { return own(H5Pcreate(kind), "make a property list"); }
  Hdf5Id make_space(const Shape& shape) const;
  Hdf5Id open_dataset(const std::string& name, hid_t access = H5P_DEFAULT) const;
  /// Throws unless the planes, which are counted along `axis`, hold `count` values.
  Selection select(Shape shape, Range planes, std::size_t count, std::size_t axis = 0) const;

  Path path_;
  Hdf5Id file_;

 private:
  [[noreturn]] void fail(const std::string& action) const;

  Use use_;
};

}  // namespace halocline
