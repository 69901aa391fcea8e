#pragma once

#include <hdf5.h>

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "comm/world.hpp"
#include "kernels/handle.hpp"
#include "solver/grid/planes.hpp"
#include "solver/io/files.hpp"

namespace halocline {

class Hdf5Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Owns an HDF5 identifier of any kind.
using Hdf5Id = Handle<hid_t, H5Idec_ref, H5I_INVALID_HID>;

/// One file that all ranks write. Every call is collective, with equal arguments but for a field's planes.
class Hdf5Writer {
 public:
  Hdf5Writer(const World& world, Path path);

  void attribute(const std::string& name, Index value);
  void attribute(const std::string& name, double value);
  void text(const std::string& name, const std::string& value);
  /// A dimension scale, which gives readers the coordinates of an axis.
  void scale(const std::string& name, const std::vector<double>& values);
  /// `scales` name the field's axes, the slowest first. This rank gives `planes` along that one.
  void field(const std::string& name, const std::vector<std::string>& scales, Range planes, const PlaneSource& source,
             bool is_single = false);

  /// The file exists under its name only once this has returned.
  void finish();

 private:
  void attribute(const std::string& name, hid_t type, const void* value);
  Hdf5Id create(const std::string& name, hid_t type, const std::vector<hsize_t>& shape);
  Hdf5Id create_whole(const std::string& name, hid_t type, const std::vector<hsize_t>& shape, const void* values);

  World world_;
  Path path_;
  Hdf5Id file_;
};

/// Reads on one rank, with no word to the others.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(Path path);

  std::vector<std::string> attribute_names() const;
  std::vector<std::string> dataset_names() const;
  Index integer_attribute(const std::string& name) const;
  double real_attribute(const std::string& name) const;
  std::string text(const std::string& name) const;
  std::vector<hsize_t> shape(const std::string& name) const;
  /// Reads `planes` along the slowest axis, which must fill `values` exactly.
  void read(const std::string& name, Range planes, std::span<double> values) const;

 private:
  void read_attribute(const std::string& name, hid_t type, void* value) const;

  Path path_;
  Hdf5Id file_;
};

}  // namespace halocline
