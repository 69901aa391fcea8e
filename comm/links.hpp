// The links of this build.
#pragma once

#include "comm/mpi_link.hpp"
#include "comm/placement.hpp"
#include "kernels/cpu/cpu.hpp"

#ifdef HALOCLINE_CUDA
#include "comm/nccl_link.hpp"
#endif

namespace halocline {

/// Sets up the back end that `placement` names, and calls work(link) with a Link<Cpu> or a Link<Gpu>.
template <class Work>
auto with_link(const World& world, const Placement& placement, Work&& work) {
  use_threads(placement.threads);
#ifdef HALOCLINE_CUDA
  if (placement.binding.on_gpus()) {
    Gpu gpu(placement.binding.ordinals[world.rank()]);
    Link<Gpu> link(gpu, world, placement.binding.shared);
    return work(link);
  }
#endif
  Cpu cpu;
  Link<Cpu> link(cpu, world);
  return work(link);
}

}  // namespace halocline
