// Mistake: a block of 48 has only 16 lanes in its second warp, yet the reduction adds values from all 32.
#include <cstdio>

__device__ int warp_sum(int v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d); // <-- here
  return v;
}

__global__ void count(int *total, int n) {
  int sum = warp_sum(threadIdx.x < n); // <-- here
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum); // <-- here
}

int main() {
  int total, *d;
  cudaMalloc(&d, sizeof total);
  cudaMemset(d, 0, sizeof total);
#ifdef FIXED
  count<<<1, 64>>>(d, 48);
#else
  count<<<1, 48>>>(d, 48); // <-- here
#endif
  cudaMemcpy(&total, d, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(total == 48 ? "result: ok" : "result: wrong");
}
// finding: absent-lane
