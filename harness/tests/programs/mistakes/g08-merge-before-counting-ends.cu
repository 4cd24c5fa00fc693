// Mistake: the shared bins are merged into the global ones with no barrier after the counting.
#include <cstdio>

__global__ void histogram(unsigned *bins, int n) {
  __shared__ unsigned local[16];
  if (threadIdx.x < 16) local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&local[i * 7 % 16], 1); // <-- here
#ifdef FIXED
  __syncthreads();
#endif
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]); // <-- here
}

int main() {
  unsigned bins[16], *d;
  cudaMalloc(&d, sizeof bins);
  cudaMemset(d, 0, sizeof bins);
  histogram<<<2, 128>>>(d, 512);
  cudaMemcpy(bins, d, sizeof bins, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(bins[0] == 64 && bins[15] == 64 ? "result: ok" : "result: wrong");
}
// finding: data-race
