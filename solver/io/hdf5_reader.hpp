#pragma once

#include <span>

#include "solver/io/hdf5.hpp"

namespace halocline {

/// Reads on one rank, with no word to the others.
class Hdf5Reader : public Hdf5File {
 public:
  explicit Hdf5Reader(Path path);

  std::vector<std::string> dataset_names() const;
  /// Of the datasets in all groups, such as "/scan/labels".
  std::vector<std::string> dataset_paths() const;
  bool has_dataset(const std::string& path) const;
  std::size_t bytes_per_value(const std::string& name) const;
  /// The file's own, which are all numbers, but for its checksum.
  std::map<std::string, double> attributes() const;
  std::string text(const std::string& name) const;
  /// Reads `planes` along the slowest axis, which must fill `values` exactly.
  void read(const std::string& name, Range planes, std::span<double> values) const;

  /// The one that a dataset states, or the file for ".".
  std::optional<Checksum> stated_checksum(const std::string& name) const;
  /// Over the file's attributes and the checksums that its datasets state.
  Checksum contents_checksum() const;
  /// Reads one of `parts` shares of a dataset.
  Digest digest(const std::string& name, int part = 0, int parts = 1) const;

 protected:
  Hdf5Id type_of(const std::string& name) const;

 private:
  template <class T>
  T attribute(const std::string& owner, const std::string& name, hid_t type) const;
  std::vector<std::byte> read_whole(const std::string& name) const;
  void read(const std::string& name, Range planes, hid_t type, std::span<std::byte> values) const;
};

}  // namespace halocline
