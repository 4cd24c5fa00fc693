// Mistake: an upload from a function's local vector is captured in a graph. The graph keeps the
// address and not the values, and the vector is gone by the time the graph is launched.
#include <cstdio>
#include <vector>

constexpr int kBands = 64;

__global__ void weigh(const int *weights, int *out) { out[threadIdx.x] = 2 * weights[threadIdx.x]; }

static void enqueue(int *dWeights, int *dOut, cudaStream_t stream) {
#ifdef FIXED
  static std::vector<int> weights(kBands);
#else
  std::vector<int> weights(kBands); // <-- here
#endif
  for (int b = 0; b < kBands; ++b) weights[b] = b + 1;
  cudaMemcpyAsync(dWeights, weights.data(), kBands * sizeof(int), cudaMemcpyHostToDevice, stream); // <-- here
  weigh<<<1, kBands, 0, stream>>>(dWeights, dOut);
}

int main() {
  int *dWeights, *dOut;
  cudaMalloc(&dWeights, kBands * sizeof(int));
  cudaMalloc(&dOut, kBands * sizeof(int));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  enqueue(dWeights, dOut, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t replay;
  cudaGraphInstantiate(&replay, graph, 0);
  cudaGraphLaunch(replay, stream); // <-- here
  cudaStreamSynchronize(stream);
  int got[kBands];
  cudaMemcpy(got, dOut, sizeof got, cudaMemcpyDeviceToHost);
  bool ok = true;
  for (int b = 0; b < kBands; ++b) ok = ok && got[b] == 2 * (b + 1);
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFree(dWeights);
  cudaFree(dOut);
  std::printf("result: %s\n", ok ? "ok" : "wrong");
}
// finding: use-after-free
