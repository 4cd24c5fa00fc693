// Mistake: each block announces its partial sum with an atomic but no fence,
// so the last block may see the ticket before the sum.
#include <cstdio>

__device__ unsigned tickets;

__global__ void total(int* partial) {
  if (threadIdx.x != 0) return;
  partial[blockIdx.x] = 10 * blockIdx.x;  // <-- here
#ifdef FIXED
  __threadfence();
#endif
  if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;  // <-- here
#ifdef FIXED
  __threadfence();
#endif
  int sum = 0;
  for (int b = 0; b < gridDim.x; ++b) sum += partial[b];  // <-- here
  partial[gridDim.x] = sum;
}

int main() {
  int sum = 0, *d;
  cudaMalloc(&d, 7 * sizeof(int));
  total<<<6, 32>>>(d);
  cudaMemcpy(&sum, d + 6, sizeof sum, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(sum == 150 ? "result: ok" : "result: wrong");
}
// finding: data-race
