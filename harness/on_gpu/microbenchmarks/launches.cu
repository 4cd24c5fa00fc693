// What it costs to start a block, and a launch.
#include "bench.h"

namespace {

__global__ void do_nothing() {}

__global__ void take_a_while(int turns, float* sink) {
  float value = 0;
  for (int turn = 0; turn < turns; ++turn) value = exponential(-value);
  keep(value, sink);
}

void measure_blocks(const Bench& bench) {
  print("blocks_started_per_ns",
        1 / nanoseconds_each(1 << 19, [](int blocks) { do_nothing<<<blocks, kLanes>>>(); }));
  // Each block must wait for the one before it on its multiprocessor.
  const int shared = shared_bytes_to_fit(1, do_nothing);
  print("block_turnover_ns", nanoseconds_each(512, [&](int waves) {
          do_nothing<<<waves * bench.multiprocessors, kLanes, shared>>>();
        }));
}

}  // namespace

void measure_launches(const Bench& bench) {
  constexpr int kLaunches = 256;
  measure_blocks(bench);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  const auto launch_all = [&] {
    for (int i = 0; i < kLaunches; ++i) do_nothing<<<1, kLanes, 0, stream>>>();
  };
  // A long kernel goes first, so that the host has queued them all before the first one starts.
  const auto hold_up = [&] { take_a_while<<<1, 1, 0, stream>>>(1'000'000, bench.sink); };
  print("launch_ns", nanoseconds(launch_all, hold_up, stream) / kLaunches);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launch_all();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  const auto replay = [&] { check(cudaGraphLaunch(executable, stream)); };
  print("graph_launch_ns", nanoseconds(replay, hold_up, stream) / kLaunches);
  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}
