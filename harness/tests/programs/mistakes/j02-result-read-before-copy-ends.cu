// Mistake: the host reads a pinned buffer straight after asking for an asynchronous copy into it.
#include <cstdio>

__global__ void cubes(int *v) { v[threadIdx.x] = threadIdx.x * threadIdx.x * threadIdx.x; }

int main() {
  int *d, *h;
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaMalloc(&d, 256);
  cudaMallocHost(&h, 256);
  cubes<<<1, 64, 0, s>>>(d);
  cudaMemcpyAsync(h, d, 256, cudaMemcpyDeviceToHost, s); // <-- here
#ifdef FIXED
  cudaStreamSynchronize(s);
#endif
  const bool ok = h[10] == 1000; // <-- here
  cudaStreamSynchronize(s);
  cudaStreamDestroy(s);
  cudaFree(d);
  cudaFreeHost(h);
  puts(ok ? "result: ok" : "result: wrong");
}
// finding: host-race
