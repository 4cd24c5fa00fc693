// Mistake: the maximum is kept by a plain test and store, so a smaller value can overwrite a larger.
#include <cstdio>

__global__ void largest(int *best) {
  int v = (blockIdx.x * blockDim.x + threadIdx.x) * 37 % 256;
#ifdef FIXED
  atomicMax(best, v);
#else
  if (v > *best) // <-- here
    *best = v;   // <-- here
#endif
}

int main() {
  int best = 0, *d;
  cudaMalloc(&d, sizeof best);
  cudaMemcpy(d, &best, sizeof best, cudaMemcpyHostToDevice);
  largest<<<4, 64>>>(d);
  cudaMemcpy(&best, d, sizeof best, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(best == 255 ? "result: ok" : "result: wrong");
}
// finding: data-race
