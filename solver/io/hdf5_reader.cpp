#include "solver/io/hdf5_reader.hpp"

#include <algorithm>
#include <ranges>

namespace halocline {
namespace {

template <class Info>
herr_t collect_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Hdf5Reader::Hdf5Reader(Path path) : Hdf5File(std::move(path), Use::read) {
  const Hdf5Id access = make_list(H5P_FILE_ACCESS);
  // Finished files never change, and many cluster file systems have no locks.
  check(H5Pset_file_locking(access.get(), false, true), "turn off locking");
  file_ = own(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access.get()), "open the file");
}

std::vector<std::string> Hdf5Reader::dataset_names() const {
  std::vector<std::string> names;
  check(H5Literate(file_.get(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names), "list datasets");
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Hdf5Reader::dataset_paths() const {
  std::vector<std::string> paths;
  check(H5Lvisit(file_.get(), H5_INDEX_NAME, H5_ITER_INC, collect_name, &paths), "list datasets");
  for (std::string& path : paths) path.insert(0, 1, '/');
  std::erase_if(paths, [&](const std::string& path) { return !has_dataset(path); });
  return paths;
}

bool Hdf5Reader::has_dataset(const std::string& path) const {
  // Opening it would be no test, since one that is damaged or too new is there all the same.
  return H5Oexists_by_name(file_.get(), path.c_str(), H5P_DEFAULT) > 0 &&
         Hdf5Id(H5Gopen2(file_.get(), path.c_str(), H5P_DEFAULT)).get() < 0;
}

std::size_t Hdf5Reader::bytes_per_value(const std::string& name) const { return H5Tget_size(type_of(name).get()); }

template <class T>
T Hdf5Reader::attribute(const std::string& owner, const std::string& name, hid_t type) const {
  const Hdf5Id id =
      own(H5Aopen_by_name(file_.get(), owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), "open " + name);
  const Hdf5Id space = own(H5Aget_space(id.get()), "find a data space");
  if (H5Sget_simple_extent_npoints(space.get()) != 1) throw Hdf5Error(path_.string() + ": " + name + " is no scalar");
  T value{};
  check(H5Aread(id.get(), type, &value), "read " + name);
  return value;
}

std::map<std::string, double> Hdf5Reader::attributes() const {
  std::vector<std::string> names;
  check(H5Aiterate2(file_.get(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names), "list attributes");
  std::erase(names, checksum_attribute);
  std::map<std::string, double> values;
  for (const std::string& name : names) values[name] = attribute<double>(".", name, H5T_NATIVE_DOUBLE);
  return values;
}

std::string Hdf5Reader::text(const std::string& name) const {
  std::vector<std::byte> bytes = read_whole(name);
  bytes.emplace_back();
  return reinterpret_cast<const char*>(bytes.data());
}

void Hdf5Reader::read(const std::string& name, Range planes, std::span<double> values) const {
  read(name, planes, H5T_NATIVE_DOUBLE, std::as_writable_bytes(values));
}

std::optional<Checksum> Hdf5Reader::stated_checksum(const std::string& name) const {
  if (check(H5Aexists_by_name(file_.get(), name.c_str(), checksum_attribute.c_str(), H5P_DEFAULT), "open " + name) ==
      0) {
    return std::nullopt;
  }
  return attribute<Checksum>(name, checksum_attribute, H5T_NATIVE_UINT64);
}

Checksum Hdf5Reader::contents_checksum() const {
  Checksum sum = 0;
  for (const auto& [name, value] : attributes()) sum += attribute_term(name, value);
  for (const std::string& name : dataset_names()) sum += dataset_term(name, stated_checksum(name).value_or(0));
  return sum;
}

Digest Hdf5Reader::digest(const std::string& name, int part, int parts) const {
  const Shape extents = shape(name);
  if (extents.size() < 2) return {part == 0 ? checksum_of(read_whole(name)) : 0};
  const bool is_single = bytes_per_value(name) == sizeof(float);
  const Index plane_bytes =
      std::ranges::fold_left(extents | std::views::drop(1), Index{is_single ? 4 : 8}, std::multiplies());
  Digest digest;
  std::vector<std::byte> bytes;
  for (const Range piece : pieces_of(share_of(static_cast<int>(extents[0]), part, parts), plane_bytes)) {
    bytes.resize(piece.size() * plane_bytes);
    read(name, piece, is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, bytes);
    digest.add({piece, bytes, is_single});
  }
  return digest;
}

Hdf5Id Hdf5Reader::type_of(const std::string& name) const {
  return own(H5Dget_type(open_dataset(name).get()), "find the type of " + name);
}

std::vector<std::byte> Hdf5Reader::read_whole(const std::string& name) const {
  const Hdf5Id type = type_of(name);
  const Shape extents = shape(name);
  std::vector<std::byte> bytes(std::ranges::fold_left(extents, H5Tget_size(type.get()), std::multiplies()));
  check(H5Dread(open_dataset(name).get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()), "read " + name);
  return bytes;
}

void Hdf5Reader::read(const std::string& name, Range planes, hid_t type, std::span<std::byte> values) const {
  const Selection part = select(shape(name), planes, values.size() / H5Tget_size(type));
  check(H5Dread(open_dataset(name).get(), type, part.in_memory.get(), part.in_file.get(), H5P_DEFAULT, values.data()),
        "read " + name);
}

}  // namespace halocline
