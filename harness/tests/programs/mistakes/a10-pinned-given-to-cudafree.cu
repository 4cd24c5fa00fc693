// Mistake: memory from cudaMallocHost is released with cudaFree, which refuses it.
#include <cstdio>

__global__ void stamp(int *v) { v[threadIdx.x] = 7; }

int main() {
  int *pinned;
  cudaMallocHost(&pinned, 32 * sizeof(int));
  stamp<<<1, 32>>>(pinned);
  cudaDeviceSynchronize();
  const bool ok = pinned[31] == 7;
#ifdef FIXED
  cudaFreeHost(pinned);
#else
  cudaFree(pinned); // <-- here
#endif
  puts(ok ? "result: ok" : "result: wrong");
}
// finding: runtime-error
