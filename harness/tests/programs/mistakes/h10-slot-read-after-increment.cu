// Mistake: the slot is read from the counter after the atomic, instead of being the value that it returned.
#include <cstdio>

__global__ void keepOdd(int *count, int *kept) {
  if (threadIdx.x % 2 == 0) return;
#ifdef FIXED
  int slot = atomicAdd(count, 1);
#else
  atomicAdd(count, 1);   // <-- here
  int slot = *count - 1; // <-- here
#endif
  kept[slot] = threadIdx.x; // <-- here
}

int main() {
  int v[33], *d, sum = 0;
  cudaMalloc(&d, sizeof v);
  cudaMemset(d, 0, sizeof v);
  keepOdd<<<1, 64>>>(d, d + 1);
  cudaMemcpy(v, d, sizeof v, cudaMemcpyDeviceToHost);
  cudaFree(d);
  for (int i = 1; i < 33; i++) sum += v[i];
  puts(sum == 1024 ? "result: ok" : "result: wrong");
}
// finding: data-race
