// XDMF, which shows a series of HDF5 files to ParaView and VisIt.
#pragma once

#include <map>

#include "comm/world.hpp"
#include "solver/grid/grid.hpp"
#include "solver/io/files.hpp"

namespace halocline {

/// The cells' faces along each axis, which an index refers to. Collective.
void write_grid_file(const World& world, const Path& path, const Grid& grid);

/// The index of a series of snapshots or of slices, written by one rank. It is whole at every moment.
class XdmfIndex {
 public:
  /// Replaces the index with one of those `files` that can be read. While there are none, there is no index.
  XdmfIndex(Path path, Path grid_file, const Grid& grid, const std::map<Index, Path>& files);

  void add(const Path& file);

 private:
  std::string describe(const Path& file) const;
  std::string dataset(const Path& file, const std::string& name, const std::string& shape, std::size_t bytes) const;
  void write_whole() const;

  Path path_;
  Path grid_file_;
  Grid grid_;
  std::string text_;  // up to the end of the last entry
};

}  // namespace halocline
