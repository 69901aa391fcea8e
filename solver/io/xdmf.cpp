#include "solver/io/xdmf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <fstream>
#include <system_error>

#include "solver/io/hdf5_reader.hpp"
#include "solver/io/hdf5_writer.hpp"

namespace halocline {
namespace {

// An index ends in spare room, inside a processing instruction that readers skip. A new entry is written there unseen,
// and appears when the mark before it is blanked. The mark is aligned, so that no kill can split that write.
const std::string heading = R"(<?xml version="1.0"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
const std::string mark = "<?spare ";
const std::string blank(mark.size(), ' ');
const std::string ending = R"(?>
    </Grid>
  </Domain>
</Xdmf>
)";

/// For lines that start at a multiple of the mark's size, so that they end at one too.
std::string aligned(std::string lines) {
  return lines.insert(lines.size() - 1, round_up(lines.size(), mark.size()) - lines.size(), ' ');
}

/// Doubles, and then grows evenly, since libxml2 refuses an instruction of 10 MB.
std::size_t capacity_for(std::size_t text_bytes) {
  const std::size_t bytes = text_bytes + mark.size();
  return round_up(bytes, std::min<std::size_t>(std::bit_ceil(bytes), 1 << 20));
}

void overwrite(const Path& path, std::size_t offset, const std::string& text) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(offset)) << text << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

std::string edges_name(const Grid& grid, int axis) { return grid.axis_name(axis) + "_edges"; }

/// The iterations of a steady solve take no time, so their number stands in for it.
double time_of(const Hdf5Reader& file) {
  std::map<std::string, double> attributes = file.attributes();
  return attributes["time"] > 0 ? attributes["time"] : attributes["step"];
}

/// The XDMF 2 reader takes no cell data on a flat mesh in space, so a slice is a thin layer around its plane.
std::string faces_of_slice(const Hdf5Reader& file, const std::string& scale, const Axis& axis) {
  double position = 0;
  file.read(scale, {0, 1}, {&position, 1});
  const double half = axis.min_width() / 200;
  return fmt::format(R"(<DataItem Dimensions="2" NumberType="Float" Precision="8" Format="XML">{} {}</DataItem>)",
                     position - half, position + half);
}

}  // namespace

void write_grid_file(const World& world, const Path& path, const Grid& grid) {
  Hdf5Writer file(world, path);
  for (const int d : grid.named_axes()) file.scale(edges_name(grid, d), grid.axes[d].faces);
  file.finish();
}

XdmfIndex::XdmfIndex(Path path, Path grid_file, const Grid& grid, const std::map<Index, Path>& files)
    : path_(std::move(path)), grid_file_(std::move(grid_file)), grid_(grid), text_(aligned(heading)) {
  bool has_entries = false;
  for (const auto& [step, file] : files) {
    try {
      text_ += blank + describe(file);
      has_entries = true;
    } catch (const Hdf5Error&) {
      continue;  // a damaged snapshot must not keep the run from going on
    }
  }
  if (has_entries) {
    write_whole();
  } else {
    std::filesystem::remove(path_);
  }
}

void XdmfIndex::add(const Path& file) {
  const std::string entry = describe(file);
  const std::size_t marked = text_.size();
  text_ += blank + entry;
  if (capacity_for(text_.size()) > capacity_for(marked) || !std::filesystem::exists(path_)) return write_whole();
  overwrite(path_, marked + mark.size(), entry + mark);
  OpenFile(path_).sync();
  overwrite(path_, marked, blank);
}

std::string XdmfIndex::describe(const Path& file) const {
  const Hdf5Reader reader(file);
  Hdf5File::Shape cells;
  Hdf5File::Shape faces;
  std::string geometry;
  for (const int d : grid_.named_axes()) {
    const Axis& axis = grid_.axes[d];
    const std::string scale = grid_.axis_name(d);
    const bool is_sliced = reader.shape(scale) != Hdf5File::Shape{static_cast<hsize_t>(axis.cells())};
    cells.insert(cells.begin(), is_sliced ? 1 : axis.cells());
    faces.insert(faces.begin(), cells.front() + 1);
    geometry += fmt::format("            {}\n", is_sliced ? faces_of_slice(reader, scale, axis)
                                                          : dataset(grid_file_, edges_name(grid_, d),
                                                                    fmt::to_string(faces.front()), sizeof(double)));
  }

  // The velocity is left as its components: the XDMF 3 readers cannot join them to a vector.
  std::string variables;
  for (const std::string& name : reader.dataset_names()) {
    if (reader.shape(name) != cells) continue;
    variables +=
        fmt::format(R"(          <Attribute Name="{}" AttributeType="Scalar" Center="Cell">
            {}
          </Attribute>
)",
                    name, dataset(file, name, fmt::format("{}", fmt::join(cells, " ")), reader.bytes_per_value(name)));
  }
  return aligned(fmt::format(R"(<Grid Name="cells" GridType="Uniform">
          <Time Value="{}"/>
          <Topology TopologyType="{}DRectMesh" Dimensions="{}"/>
          <Geometry GeometryType="{}">
{}          </Geometry>
{}        </Grid>
)",
                             time_of(reader), grid_.dimensions, fmt::join(faces, " "),
                             grid_.dimensions == 3 ? "VXVYVZ" : "VXVY", geometry, variables));
}

std::string XdmfIndex::dataset(const Path& file, const std::string& name, const std::string& shape,
                               std::size_t bytes) const {
  return fmt::format(R"(<DataItem Dimensions="{}" NumberType="Float" Precision="{}" Format="HDF">{}:/{}</DataItem>)",
                     shape, bytes, file.lexically_relative(path_.parent_path()).string(), name);
}

void XdmfIndex::write_whole() const {
  std::string text = text_ + mark;
  text.resize(capacity_for(text_.size()), ' ');
  replace_file(path_, text + ending);
}

}  // namespace halocline
