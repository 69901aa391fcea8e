#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/handle.hpp"
#include "kernels/inventory.hpp"

namespace halocline {

/// Throws unless `status` is success. `action` says what was tried.
void check(cudaError_t status, const char* action);

GpuInfo describe_gpu(int ordinal);

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
using Event = Handle<cudaEvent_t, cudaEventDestroy>;

/// One GPU. Work is queued on its stream; `copy` and `wait` return once the queue is done.
class Gpu : public BackendAccounts {
 public:
  using Memory = Handle<void*, cudaFree>;

  /// Each block of a kernel that tallies leaves a partial tally here.
  static constexpr std::size_t partials_bytes = 1 << 21;

  /// Makes the GPU this thread's current one.
  explicit Gpu(int ordinal);

  Memory allocate(std::size_t bytes);
  void copy(void* to, const void* from, std::size_t bytes);
  /// Copies them to the host, end to end.
  void gather(void* to, Runs runs);
  /// Locks host memory in place for as long as the result lives.
  static std::shared_ptr<void> pin(std::span<std::byte> host);
  void wait();
  /// Captures what `work` queues as a CUDA graph, and returns the function that replays it.
  std::function<void()> record(const std::function<void()>& work);

  /// The same for `do work(); while (*goes_on)`, with the flag in the GPU's memory. The graph does the looping itself
  /// unless the work `communicates`, which NCCL cannot do inside a conditional node.
  std::function<void()> record_loop(const std::function<void()>& work, const int* goes_on, bool communicates);

  static void end_trace(const char* name);
  /// An NVTX range that lasts as long as the result.
  static Handle<const char*, end_trace> trace(const char* name);
  /// Null ends the timing. It marks the queue without waiting, so exchanges overlap as they always do.
  void enter_phase(const char* name);

  cudaStream_t stream() const { return stream_.get(); }
  const GpuInfo& info() const { return info_; }
  void* partials() const { return partials_.get(); }

  /// cuBLAS's handle, once a matmul has needed it: making one takes time and memory.
  std::shared_ptr<void> blas;

 private:
  struct Mark {
    Event event;
    const char* phase;  // that begins there
  };

  std::function<void()> replay_of(cudaGraph_t graph, const std::function<void()>& work);

  GpuInfo info_;
  Stream stream_;
  Memory partials_;
  std::vector<Mark> marks_;  // that are not yet in the profile
};

}  // namespace halocline
