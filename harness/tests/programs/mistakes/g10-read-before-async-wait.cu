// Mistake: the tile is read after a barrier but before the asynchronous copy has been waited for.
#include <cuda_pipeline.h>
#include <cstdio>

__global__ void mirror(int *v) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &v[t], sizeof(int)); // <-- here
  __pipeline_commit();
#ifdef FIXED
  __pipeline_wait_prior(0);
#endif
  __syncthreads();
  v[64 + t] = 2 * tile[63 - t]; // <-- here
}

int main() {
  int v[128], *d;
  for (int i = 0; i < 128; i++) v[i] = i;
  cudaMalloc(&d, sizeof v);
  cudaMemcpy(d, v, sizeof v, cudaMemcpyHostToDevice);
  mirror<<<1, 64>>>(d);
  cudaMemcpy(v, d, sizeof v, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(v[64] == 126 ? "result: ok" : "result: wrong");
}
// finding: uninitialised-read
