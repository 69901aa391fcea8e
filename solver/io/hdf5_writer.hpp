#pragma once

#include <set>

#include "comm/world.hpp"
#include "solver/io/hdf5.hpp"

namespace halocline {

/// One file that all ranks write, with checksums. Every call is collective, with equal arguments but for a field's
/// planes.
class Hdf5Writer : Hdf5File {
 public:
  Hdf5Writer(const World& world, Path path);

  void attribute(const std::string& name, Index value);
  void attribute(const std::string& name, double value);
  void text(const std::string& name, const std::string& value);
  /// A dimension scale, which gives readers the coordinates of an axis. One of that name is written once.
  void scale(const std::string& name, const std::vector<double>& values);
  /// A number, or a list along one scale.
  void array(const std::string& name, const std::vector<Scale>& scales, const std::vector<double>& values);
  /// `scales` are the field's axes, the slowest first. Returns whether this rank's values are finite.
  bool field(const std::string& name, const std::vector<Scale>& scales, const StoredPlanes& values);

  /// The file exists under its name only once this has returned.
  void finish();

 private:
  void attach(hid_t owner, const std::string& name, hid_t type, const void* value);
  void attach_scales(const Hdf5Id& dataset, const std::vector<Scale>& scales);
  Hdf5Id create(const std::string& name, hid_t type, const Shape& shape);
  Hdf5Id create_whole(const std::string& name, hid_t type, const Shape& shape, std::span<const std::byte> values);
  /// `share` is that of what this rank wrote.
  void attach_checksum(const Hdf5Id& dataset, const std::string& name, Checksum share);

  World world_;
  std::optional<OpenFile> draft_;
  std::set<std::string> scales_;
  Checksum checksum_ = 0;
};

}  // namespace halocline
