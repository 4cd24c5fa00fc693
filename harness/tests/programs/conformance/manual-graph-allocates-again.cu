// A graph allocates a buffer and leaves it for the caller to free. Each launch allocates it anew.
#include <cstdio>

__global__ void count_up(int* out) { out[threadIdx.x] = threadIdx.x + 1; }

int main() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  int *buffer, host[32];
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&buffer, sizeof host, stream);
  count_up<<<1, 32, 0, stream>>>(buffer);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  for (int round = 0; round < 2; round++) {
    host[31] = 0;
    cudaGraphLaunch(runnable, stream);
    cudaMemcpyAsync(host, buffer, sizeof host, cudaMemcpyDeviceToHost, stream);
    cudaFreeAsync(buffer, stream);
    cudaError_t status = cudaStreamSynchronize(stream);
    printf("round %d: %d %s\n", round, host[31], cudaGetErrorName(status));
  }
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}
