// Mistake: cudaFree waits for the device, but not when its memory came from cudaMallocAsync.
#include <cstdio>

__global__ void answer(int* cell) { *cell = 42; }  // <-- here

int main() {
  int *cell, *spare;
  cudaMallocHost(&cell, sizeof(int));
  *cell = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMallocAsync(&spare, sizeof(int), stream);
  cudaStreamSynchronize(stream);

  answer<<<1, 1, 0, stream>>>(cell);
  cudaFree(spare);
#ifdef FIXED
  cudaStreamSynchronize(stream);
#endif
  printf("result: %s\n", *cell == 42 ? "ok" : "wrong");  // <-- here
  cudaFreeHost(cell);
}
// finding: host-race
