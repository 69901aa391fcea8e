#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>

#include "kernels/handle.hpp"

namespace halocline {

using Path = std::filesystem::path;

/// At most `limit` bytes of it. Nothing if the file cannot be read.
std::optional<std::string> read_file(const Path& path, std::size_t limit = std::string::npos);

using Descriptor = Handle<int, close, -1>;

/// A file or a folder, for syncing. One that is open from before the writes sees all their errors.
class OpenFile {
 public:
  explicit OpenFile(Path path);

  /// Sets the disk to work on what is written so far, which the kernel would put off, and frees the cache of what is
  /// done.
  void start_sync() const;
  void sync() const;

 private:
  Path path_;
  Descriptor descriptor_;
};

/// The name under which a file is written until it is whole.
Path draft_of(const Path& path);

/// Gives the draft of `path` its name, durably. After a crash the file is the old one or the new, never a part.
void publish(const Path& path);

/// Removes a draft and frees its space, though it may still be open and about to be published.
void discard(const Path& draft);

void replace_file(const Path& path, const std::string& text);

/// Does nothing where the file is there already or cannot be written.
void create_file_if_first(const Path& path, const std::string& text);

}  // namespace halocline
