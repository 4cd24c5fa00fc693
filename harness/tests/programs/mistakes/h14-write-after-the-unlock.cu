// Mistake: block 1 writes a setting after its unlock. That is harmless if it has the lock last, as
// it does in index order, but nothing says that it will.
#include <cstdio>

__device__ int lock, setting, seen[2];

__global__ void read_then_change() {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  seen[blockIdx.x] = setting; // <-- here
#ifdef FIXED
  if (blockIdx.x == 1) setting = 7;
#endif
  __threadfence();
  atomicExch(&lock, 0);
#ifndef FIXED
  if (blockIdx.x == 1) setting = 7;
#endif
}

int main() {
  read_then_change<<<2, 1>>>();
  int got = 0;
  cudaMemcpyFromSymbol(&got, setting, sizeof got);
  std::printf("result: %s\n", got == 7 ? "ok" : "wrong");
}
// finding: data-race
