#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace halocline {

using Path = std::filesystem::path;

/// Nothing if the file cannot be read.
std::optional<std::string> read_file(const Path& path);

void sync_to_disk(const Path& path);

/// The name under which a file is written until it is whole.
Path draft_of(const Path& path);

/// Gives the draft of `path` its name, durably. After a crash the file is the old one or the new, never a part.
void publish(const Path& path);

void replace_file(const Path& path, const std::string& text);

}  // namespace halocline
