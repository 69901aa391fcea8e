#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/portable.hpp"

namespace halocline {

/// Owns an array in a back end's memory. It starts as zeros, aligned to 256 bytes.
template <class Backend, class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Backend& backend, Index size)
      : memory_(backend.allocate(size * sizeof(T))), size_(size), account_(&backend, {size * sizeof(T)}) {}
  Buffer(Backend& backend, const std::vector<T>& values) : Buffer(backend, std::ssize(values)) {
    backend.copy(data(), values.data(), values.size() * sizeof(T));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  Index size() const { return size_; }
  std::span<T> span() const { return {data(), static_cast<std::size_t>(size_)}; }

 private:
  struct Refund {
    std::size_t bytes;
    void operator()(BackendAccounts* accounts) const { accounts->held_bytes -= bytes; }
  };

  typename Backend::Memory memory_;
  Index size_ = 0;
  std::unique_ptr<BackendAccounts, Refund> account_;
};

/// Waits for the back end and brings `count` values to the host.
template <class Backend, class T>
std::vector<T> download(Backend& backend, const T* values, Index count) {
  std::vector<T> host(count);
  backend.copy(host.data(), values, count * sizeof(T));
  return host;
}

template <class Backend, class T>
T download(Backend& backend, const T* value) {
  return download(backend, value, 1).front();
}

template <class Backend, class T>
void upload(Backend& backend, T* place, const T& value) {
  backend.copy(place, &value, sizeof value);
}

}  // namespace halocline
