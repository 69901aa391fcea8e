#pragma once

#include <memory>

#include "kernels/buffer.hpp"
#include "kernels/cpu/cpu.hpp"

namespace halocline {

/// Host memory that a back end copies to at full speed.
class HostBuffer {
 public:
  template <class Backend>
  HostBuffer(Backend& backend, Index bytes) : bytes_(host_, bytes), pin_(backend.pin(bytes_.span())) {}

  std::span<std::byte> span() const { return bytes_.span(); }

 private:
  Cpu host_;
  Buffer<Cpu, std::byte> bytes_;
  std::shared_ptr<void> pin_;
};

}  // namespace halocline
