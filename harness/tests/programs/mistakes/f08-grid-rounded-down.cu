// Mistake: n / 256 blocks leave the tail of the intermediate array unwritten, and the next kernel sums it.
#include <cstdio>

__global__ void ones(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = 1;
}

__global__ void sum(const int *v, int n, int *total) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(total, v[i]); // <-- here
}

int main() {
  int n = 1000, total = 0, *v, *dTotal;
  cudaMalloc(&v, n * sizeof(int));
  cudaMalloc(&dTotal, sizeof total);
  cudaMemset(dTotal, 0, sizeof total);
#ifdef FIXED
  ones<<<(n + 255) / 256, 256>>>(v, n);
#else
  ones<<<n / 256, 256>>>(v, n); // <-- here
#endif
  sum<<<1, 64>>>(v, n, dTotal);
  cudaMemcpy(&total, dTotal, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(v);
  cudaFree(dTotal);
  puts(total == n ? "result: ok" : "result: wrong");
}
// finding: uninitialised-read
