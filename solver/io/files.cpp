#include "solver/io/files.hpp"

#include <fcntl.h>

#include <fstream>
#include <iterator>
#include <system_error>
#include <tuple>

namespace halocline {

std::optional<std::string> read_file(const Path& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) return std::nullopt;
  std::string text;
  for (std::istreambuf_iterator<char> next(file), end; next != end && text.size() < limit; ++next) text += *next;
  return text;
}

OpenFile::OpenFile(Path path) : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_.get() < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path_.string());
}

void OpenFile::start_sync() const { posix_fadvise(descriptor_.get(), 0, 0, POSIX_FADV_DONTNEED); }

void OpenFile::sync() const {
  // EINVAL: some file systems have no sync for a folder.
  if (fsync(descriptor_.get()) != 0 && errno != EINVAL) {
    throw std::system_error(errno, std::generic_category(), "cannot sync " + path_.string());
  }
}

Path draft_of(const Path& path) { return path.string() + ".tmp"; }

void publish(const Path& path) {
  OpenFile(draft_of(path)).sync();
  std::filesystem::rename(draft_of(path), path);
  OpenFile(std::filesystem::absolute(path).parent_path()).sync();
}

void discard(const Path& draft) {
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CLOEXEC));
  // Only once it has lost its name is it sure never to get the other.
  if (std::filesystem::remove(draft)) std::ignore = ftruncate(file.get(), 0);
}

void replace_file(const Path& path, const std::string& text) {
  std::ofstream file(draft_of(path), std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  publish(path);
}

void create_file_if_first(const Path& path, const std::string& text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() >= 0 && write(file.get(), text.data(), text.size()) != std::ssize(text)) unlink(path.c_str());
}

}  // namespace halocline
