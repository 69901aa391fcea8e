#include "solver/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <system_error>

#include "kernels/handle.hpp"

namespace halocline {

void sync_to_disk(const Path& path) {
  const Handle<int, close, -1> file(open(path.c_str(), O_RDONLY));
  // EINVAL: some file systems have no sync for a folder.
  if (file.get() < 0 || (fsync(file.get()) != 0 && errno != EINVAL)) {
    throw std::system_error(errno, std::generic_category(), "cannot sync " + path.string());
  }
}

std::optional<std::string> read_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

Path draft_of(const Path& path) { return path.string() + ".tmp"; }

void publish(const Path& path) {
  sync_to_disk(draft_of(path));
  std::filesystem::rename(draft_of(path), path);
  sync_to_disk(std::filesystem::absolute(path).parent_path());
}

void replace_file(const Path& path, const std::string& text) {
  std::ofstream file(draft_of(path), std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  publish(path);
}

}  // namespace halocline
