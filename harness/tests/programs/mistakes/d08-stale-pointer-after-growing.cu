// Mistake: the array is regrown, but the copy of the struct on the device keeps the old, freed pointer.
#include <cstdio>

struct Pool { int *slots; };

__global__ void mark(Pool *p) {
  p->slots[threadIdx.x] = 1; // <-- here
}

int main() {
  Pool pool, *dPool;
  int *bigger, first = 0;
  cudaMalloc(&dPool, sizeof pool);
  cudaMalloc(&pool.slots, 32 * sizeof(int));
  cudaMemcpy(dPool, &pool, sizeof pool, cudaMemcpyHostToDevice);

  cudaMalloc(&bigger, 64 * sizeof(int));
  cudaMemset(bigger, 0, 64 * sizeof(int));
  cudaFree(pool.slots); // <-- here
  pool.slots = bigger;
#ifdef FIXED
  cudaMemcpy(dPool, &pool, sizeof pool, cudaMemcpyHostToDevice);
#endif
  mark<<<1, 32>>>(dPool);
  cudaMemcpy(&first, pool.slots, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(pool.slots);
  cudaFree(dPool);
  puts(first == 1 ? "result: ok" : "result: wrong");
}
// finding: use-after-free
