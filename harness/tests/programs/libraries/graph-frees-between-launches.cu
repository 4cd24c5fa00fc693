// One graph allocates, and a second that frees is built while that memory has been given back.
#include "checks.h"

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  EXPECT(cudaGraphInstantiate(&executable, graph) == cudaSuccess);
  return executable;
}

int main() {
  cudaGraph_t taking, giving;
  cudaGraphNode_t node;
  cudaGraphCreate(&taking, 0);
  cudaGraphCreate(&giving, 0);
  cudaMemAllocNodeParams memory{};
  memory.poolProps.allocType = cudaMemAllocationTypePinned;
  memory.poolProps.location.type = cudaMemLocationTypeDevice;
  memory.bytesize = 64;
  cudaGraphAddMemAllocNode(&node, taking, nullptr, 0, &memory);
  const cudaGraphExec_t take = instantiated(taking);
  cudaGraphLaunch(take, nullptr);
  cudaFreeAsync(memory.dptr, nullptr);
  cudaDeviceSynchronize();

  EXPECT(cudaGraphAddMemFreeNode(&node, giving, nullptr, 0, memory.dptr) == cudaSuccess);
  const cudaGraphExec_t give = instantiated(giving);
  for (int round = 0; round < 2; ++round) {
    EXPECT(cudaGraphLaunch(take, nullptr) == cudaSuccess);
    EXPECT(cudaMemsetAsync(memory.dptr, 0, memory.bytesize) == cudaSuccess);
    EXPECT(cudaGraphLaunch(give, nullptr) == cudaSuccess);
  }
  cudaDeviceSynchronize();
  return finish();
}
