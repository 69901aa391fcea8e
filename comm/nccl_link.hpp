#pragma once

#include <nccl.h>

#include <thread>

#include "comm/link.hpp"
#include "comm/world.hpp"
#include "kernels/gpu/gpu.hpp"

namespace halocline {

/// Sends straight from device memory, on a stream of its own that outranks the kernels'.
/// Graphs that have recorded its calls must be destroyed before it is.
template <>
class Link<Gpu> {
 public:
  /// `shared_gpus` says that some ranks of the job are on one GPU.
  Link(Gpu& gpu, const World& world, bool shared_gpus);

  Gpu& backend() const { return gpu_; }
  const World& world() const { return world_; }

  void start(const Exchange& exchange);
  /// `all` gets every rank's `mine`, by rank.
  void start_gather(std::span<const Word> mine, Word* all);
  void finish();

 private:
  void follow_kernels();
  void order(cudaStream_t first, cudaStream_t then);

  Gpu& gpu_;
  World world_;
  Stream stream_;
  Handle<cudaEvent_t, cudaEventDestroy> event_;
  Handle<ncclComm_t, ncclCommDestroy> communicator_;  // none for a lone rank
  std::jthread error_poller_;
  bool in_flight_ = false;
};

}  // namespace halocline
