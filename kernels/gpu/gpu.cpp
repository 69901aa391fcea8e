#include "kernels/gpu/gpu.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <memory>
#include <stdexcept>

namespace halocline {

void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw std::runtime_error(fmt::format("CUDA could not {}: {}", action, cudaGetErrorString(status)));
  }
}

Gpu::Gpu(int ordinal) : info_(describe_gpu(ordinal)) {
  check(cudaSetDevice(ordinal), "select the GPU");
  check(cudaStreamCreateWithFlags(stream_.receiver(), cudaStreamNonBlocking), "create a stream");
  partials_ = allocate(partials_bytes);
}

Gpu::Memory Gpu::allocate(std::size_t bytes) {
  Memory memory;
  if (bytes == 0) return memory;
  check(cudaMalloc(memory.receiver(), bytes), fmt::format("allocate {} bytes", bytes).c_str());
  check(cudaMemsetAsync(memory.get(), 0, bytes, stream()), "clear new memory");
  note_allocation(bytes);
  return memory;
}

void Gpu::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copy memory");
  wait();
}

void Gpu::gather(void* to, Runs runs) {
  if (runs.count <= 1) return copy(to, runs.first, runs.count * runs.bytes);
  check(cudaMemcpy2DAsync(to, runs.bytes, runs.first, runs.pitch, runs.bytes, runs.count, cudaMemcpyDefault, stream()),
        "gather memory");
  wait();
}

std::shared_ptr<void> Gpu::pin(std::span<std::byte> host) {
  if (host.empty()) return nullptr;
  check(cudaHostRegister(host.data(), host.size(), cudaHostRegisterDefault),
        fmt::format("pin {} bytes of host memory", host.size()).c_str());
  return {host.data(), cudaHostUnregister};
}

void Gpu::wait() {
  check(cudaStreamSynchronize(stream()), "finish the queued work");
  if (marks_.empty() || marks_.back().phase != nullptr) return;
  for (std::size_t n = 1; n < marks_.size(); ++n) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, marks_[n - 1].event.get(), marks_[n].event.get()), "time a phase");
    (*profile)[marks_[n - 1].phase] += milliseconds / 1e3;
  }
  marks_.clear();
}

void Gpu::enter_phase(const char* name) {
  Mark& mark = marks_.emplace_back(Mark{{}, phase = name});
  check(cudaEventCreate(mark.event.receiver()), "create an event");
  check(cudaEventRecord(mark.event.get(), stream()), "mark a phase");
}

Handle<const char*, Gpu::end_trace> Gpu::trace(const char* name) {
  nvtxRangePushA(name);
  return Handle<const char*, end_trace>(name);
}

void Gpu::end_trace(const char* /*name*/) { nvtxRangePop(); }

}  // namespace halocline
