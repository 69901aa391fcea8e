#include "solver/image/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <system_error>

#include "comm/errors.hpp"

namespace halocline {
namespace {

[[noreturn]] void fail_with_errno() { throw BadInput("cannot be read: " + std::generic_category().message(errno)); }

}  // namespace

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(Path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (descriptor_.get() < 0 || fstat(descriptor_.get(), &status) != 0) fail_with_errno();
  if (S_ISDIR(status.st_mode)) throw BadInput("is a folder. If it holds slices, save them as one TIFF stack");
  if (!S_ISREG(status.st_mode)) throw BadInput("is not a regular file");
  size_ = status.st_size;
  if (size_ == 0) throw BadInput("is an empty file");
}

void InputFile::require(std::uint64_t offset, std::uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    throw BadInput(fmt::format("is truncated or damaged: it has {} bytes, but states that {} follow byte {}", size_,
                               count, offset));
  }
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  require(offset, bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_.get(), &bytes[done], bytes.size() - done, offset + done);
    if (count < 0) fail_with_errno();
    if (count == 0) throw BadInput("was truncated while it was read");
    done += count;
  }
}

std::string InputFile::text(std::uint64_t offset, std::size_t count) const {
  std::string text(count, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::uint64_t InputFile::integer(std::uint64_t offset, std::size_t bytes, bool is_big_endian) const {
  std::string digits = text(offset, bytes);
  if (!is_big_endian) std::ranges::reverse(digits);
  std::uint64_t value = 0;
  for (const unsigned char digit : digits) value = value << 8 | digit;
  return value;
}

bool InputFile::has_at(std::uint64_t offset, std::string_view signature) const {
  return offset + signature.size() <= size_ && text(offset, signature.size()) == signature;
}

std::shared_ptr<const std::byte> InputFile::map() const {
  void* start = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_.get(), 0);
  if (start == MAP_FAILED) fail_with_errno();
  return {static_cast<std::byte*>(start), [size = size_](std::byte* bytes) { munmap(bytes, size); }};
}

}  // namespace halocline
