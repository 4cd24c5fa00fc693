// Mistake: the loop that holds the barriers runs once more for some threads than for the rest,
// which go on to the barrier after it.
#include <cstdio>

__global__ void chunks(int *out, int n) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  int sum = 0;
#ifdef FIXED
  for (int i = t; i - t < n; i += 64) {
#else
  for (int i = t; i < n; i += 64) { // <-- here
#endif
    tile[t] = i < n;
    __syncthreads(); // <-- here
    sum += tile[t ^ 1];
    __syncthreads(); // <-- here
  }
  atomicAdd(out, sum);
  __syncthreads(); // <-- here
}

int main() {
  int total, *d;
  cudaMalloc(&d, sizeof total);
  cudaMemset(d, 0, sizeof total);
  chunks<<<1, 64>>>(d, 160);
  cudaMemcpy(&total, d, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(total == 160 ? "result: ok" : "result: wrong");
}
// finding: barrier-divergence
