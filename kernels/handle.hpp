#pragma once

#include <utility>

namespace halocline {

/// Owns one handle of a C library and gives it to `Release` at the end.
template <class T, auto Release, T None = T{}>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T value) : value_(value) {}
  Handle(Handle&& other) noexcept : value_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (value_ != None) Release(value_);
  }

  T get() const { return value_; }
  T release() { return std::exchange(value_, None); }
  /// Where a library's "create" call stores the handle.
  T* receiver() { return &value_; }

 private:
  T value_ = None;
};

}  // namespace halocline
