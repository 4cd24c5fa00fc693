// Mistake: four blocks read a word, and its writer waits for all but the third of them.
#include <cstdio>

__device__ int word = 5, readers_done, seen[4];

__global__ void read_then_replace(int awaited_mask) {
  if (blockIdx.x < 4) {
    seen[blockIdx.x] = word; // <-- here
    __threadfence();
    if (awaited_mask >> blockIdx.x & 1) atomicOr(&readers_done, 1 << blockIdx.x);
    return;
  }
  while (atomicAdd(&readers_done, 0) != awaited_mask) {
  }
  __threadfence();
  word = 6;
}

int main() {
#ifdef FIXED
  read_then_replace<<<5, 1>>>(0b1111);
#else
  read_then_replace<<<5, 1>>>(0b1011);
#endif
  int got[4];
  cudaMemcpyFromSymbol(got, seen, sizeof got);
  std::printf("result: %s\n", got[2] == 5 ? "ok" : "wrong");
}
// finding: data-race
