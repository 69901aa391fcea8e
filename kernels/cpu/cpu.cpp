#include "kernels/cpu/cpu.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "kernels/loops.hpp"

namespace halocline {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Calls work(offset, size) on pieces of a block, each thread on the part that the kernels will give it.
template <class Work>
void in_pieces(std::size_t bytes, Work work) {
#pragma omp parallel for schedule(static) if (bytes > huge_page)
  for (std::size_t offset = 0; offset < bytes; offset += huge_page) work(offset, std::min(huge_page, bytes - offset));
}

}  // namespace

void Cpu::release(void* memory) { std::free(memory); }

Cpu::Memory Cpu::allocate(std::size_t bytes) {
  const std::size_t alignment = bytes < huge_page ? 256 : huge_page;
  Memory memory(std::aligned_alloc(alignment, round_up(bytes + 1, alignment)));
  auto* start = static_cast<std::byte*>(memory.get());
  if (start == nullptr) throw std::runtime_error(fmt::format("cannot allocate {} bytes of host memory", bytes));
  // Only advice: columns cross a page on every row, and huge pages spare the TLB.
  if (alignment == huge_page) madvise(start, bytes, MADV_HUGEPAGE);
  in_pieces(bytes, [&](std::size_t offset, std::size_t size) { std::memset(start + offset, 0, size); });
  note_allocation(bytes);
  return memory;
}

void Cpu::copy(void* to, const void* from, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t offset, std::size_t size) {
    std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, size);
  });
}

void Cpu::gather(void* to, Runs runs) {
  if (runs.count == 1) return copy(to, runs.first, runs.bytes);
  for (std::size_t n = 0; n < runs.count; ++n) {
    std::memcpy(static_cast<std::byte*>(to) + n * runs.bytes, runs.first + n * runs.pitch, runs.bytes);
  }
}

void Cpu::enter_phase(const char* name) {
  if (phase != nullptr) (*profile)[phase] += in_phase_.seconds();
  phase = name;
  in_phase_ = {};
}

void running_sum(Cpu& /*cpu*/, std::span<Index> values) {
  Index sum = 0;
  for (Index& value : values) sum += std::exchange(value, sum);
}

void use_threads(int count) {
  // In this order: an OpenBLAS built on OpenMP passes its setting on to OpenMP.
  openblas_set_num_threads(1);
  omp_set_num_threads(count);
}

}  // namespace halocline
