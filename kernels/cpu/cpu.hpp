#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "kernels/backend.hpp"
#include "kernels/handle.hpp"
#include "kernels/inventory.hpp"

namespace halocline {

/// The host's cores, through OpenMP. Work is done when its call returns.
class Cpu : public BackendAccounts {
 public:
  static void release(void* memory);
  using Memory = Handle<void*, release>;

  Memory allocate(std::size_t bytes);
  static void copy(void* to, const void* from, std::size_t bytes);
  /// Copies them to the host, end to end.
  static void gather(void* to, Runs runs);
  static std::shared_ptr<void> pin(std::span<std::byte> /*host*/) { return nullptr; }
  static std::optional<GpuInfo> info() { return std::nullopt; }
  static void wait() {}
  static std::function<void()> record(std::function<void()> work) { return work; }
  static std::function<void()> record_loop(const std::function<void()>& work, const int* goes_on,
                                           bool /*communicates*/) {
    return [=] {
      for (work(); *goes_on != 0;) work();
    };
  }
  static std::string_view trace(const char* name) { return name; }
  /// Null ends the timing.
  void enter_phase(const char* name);

 private:
  Stopwatch in_phase_;
};

/// Sets the threads of this process, and keeps the BLAS from starting more inside them.
void use_threads(int count);

}  // namespace halocline
