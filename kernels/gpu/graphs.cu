// Work that is recorded once and replayed.
#include "kernels/buffer.hpp"
#include "kernels/gpu/launch.cuh"

namespace halocline {
namespace {

using CudaGraph = Handle<cudaGraph_t, cudaGraphDestroy>;

/// Thread-local, because NCCL's own threads keep calling CUDA meanwhile.
constexpr cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeThreadLocal;

/// An event in a graph cannot be timed, so a recording has no phases.
void queue_untimed(Gpu& gpu, const std::function<void()>& work) {
  Profile* const profile = std::exchange(gpu.profile, nullptr);
  work();
  gpu.profile = profile;
}

#if CUDART_VERSION >= 13000
__global__ void set_condition(cudaGraphConditionalHandle handle, const int* goes_on) {
  cudaGraphSetConditional(handle, *goes_on);
}

CudaGraph capture_loop(Gpu& gpu, const std::function<void()>& work, const int* goes_on) {
  CudaGraph graph;
  check(cudaGraphCreate(graph.receiver(), 0), "make a graph");
  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph.get(), 1, cudaGraphCondAssignDefault),
        "make a condition");
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddNode(&node, graph.get(), nullptr, nullptr, 0, &loop), "add a loop to a graph");
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(gpu.stream(), body, nullptr, nullptr, 0, capture_mode), "begin a loop");
  queue_untimed(gpu, work);
  launch(gpu, set_condition, {1, 1}, loop.conditional.handle, goes_on);
  check(cudaStreamEndCapture(gpu.stream(), &body), "end a loop");
  return graph;
}
#endif

}  // namespace

std::function<void()> Gpu::record(const std::function<void()>& work) {
  CudaGraph graph;
  check(cudaStreamBeginCapture(stream(), capture_mode), "begin a graph");
  queue_untimed(*this, work);
  check(cudaStreamEndCapture(stream(), graph.receiver()), "end a graph");
  return replay_of(graph.get(), work);
}

std::function<void()> Gpu::record_loop(const std::function<void()>& work, const int* goes_on,
                                       [[maybe_unused]] bool communicates) {
  const auto looping = [this, goes_on](const std::function<void()>& once) {
    return [this, goes_on, once] {
      for (once(); download(*this, goes_on) != 0;) once();
    };
  };
#if CUDART_VERSION >= 13000
  if (!communicates) {
    const auto graph = std::make_shared<CudaGraph>(capture_loop(*this, work, goes_on));  // it owns the condition
    return [graph, replay = replay_of(graph->get(), looping(work))] { replay(); };
  }
#endif
  return looping(record(work));
}

std::function<void()> Gpu::replay_of(cudaGraph_t graph, const std::function<void()>& work) {
  auto executable = std::make_shared<Handle<cudaGraphExec_t, cudaGraphExecDestroy>>();
  check(cudaGraphInstantiateWithFlags(executable->receiver(), graph, cudaGraphInstantiateFlagUseNodePriority),
        "instantiate a graph");
  return [this, executable, work] {
    if (profile != nullptr) return work();
    check(cudaGraphLaunch(executable->get(), stream()), "launch a graph");
  };
}

}  // namespace halocline
