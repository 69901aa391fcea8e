#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "solver/io/files.hpp"

namespace halocline {

/// The bytes of a file, for any number of threads. Throws BadInput.
class InputFile {
 public:
  explicit InputFile(Path path);

  const Path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  /// Throws that the file is truncated unless it has `count` bytes at `offset`.
  void require(std::uint64_t offset, std::uint64_t count) const;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  std::string text(std::uint64_t offset, std::size_t count) const;
  /// An unsigned one, of `bytes` bytes.
  std::uint64_t integer(std::uint64_t offset, std::size_t bytes, bool is_big_endian) const;
  bool has_at(std::uint64_t offset, std::string_view signature) const;
  /// The whole file, of which only what is touched is read.
  std::shared_ptr<const std::byte> map() const;

 private:
  Path path_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace halocline
