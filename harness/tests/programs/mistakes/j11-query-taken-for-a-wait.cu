// Mistake: cudaEventQuery only asks whether the work has ended, and the host reads regardless.
#include <cstdio>

__global__ void answer(int* cell) { *cell = 42; }  // <-- here

int main() {
  int* cell;
  cudaMallocHost(&cell, sizeof(int));
  *cell = 0;
  cudaEvent_t done;
  cudaEventCreate(&done);
  answer<<<1, 1>>>(cell);
  cudaEventRecord(done);
#ifdef FIXED
  while (cudaEventQuery(done) == cudaErrorNotReady) {}
#else
  cudaEventQuery(done);
#endif
  printf("result: %s\n", *cell == 42 ? "ok" : "wrong");  // <-- here
  cudaFreeHost(cell);
}
// finding: host-race
