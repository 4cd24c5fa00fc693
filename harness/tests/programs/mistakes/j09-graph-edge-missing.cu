// Mistake: the kernel node does not depend on the memset node that clears its counter.
#include <cstdio>

__global__ void count(int *n) {
  atomicAdd(n, 1); // <-- here
}

int main() {
  int n = 0, *d;
  cudaMalloc(&d, sizeof n);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t cleared, counted;
  void *args[] = {&d};
  cudaMemsetParams clear = {d, 0, 0, 4, 1, 1};
  cudaKernelNodeParams launch = {(void *)count, dim3(1), dim3(50), 0, args, nullptr};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemsetNode(&cleared, graph, nullptr, 0, &clear); // <-- here
#ifdef FIXED
  cudaGraphAddKernelNode(&counted, graph, &cleared, 1, &launch);
#else
  cudaGraphAddKernelNode(&counted, graph, nullptr, 0, &launch); // <-- here
#endif
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, 0); // <-- here
  cudaMemcpy(&n, d, sizeof n, cudaMemcpyDeviceToHost);
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  cudaFree(d);
  puts(n == 50 ? "result: ok" : "result: wrong");
}
// finding: stream-race
