// Mistake: atomicAdd_block is atomic only within a block, but several blocks share the counter.
#include <cstdio>

__global__ void count(int *n) {
#ifdef FIXED
  atomicAdd(n, 1);
#else
  atomicAdd_block(n, 1); // <-- here
#endif
}

int main() {
  int n, *d;
  cudaMalloc(&d, sizeof n);
  cudaMemset(d, 0, sizeof n);
  count<<<4, 64>>>(d);
  cudaMemcpy(&n, d, sizeof n, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(n == 256 ? "result: ok" : "result: wrong");
}
// finding: data-race
