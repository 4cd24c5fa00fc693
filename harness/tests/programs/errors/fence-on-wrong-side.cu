// Manual (PTX release pattern): a fence covers only what was ordered before it; thread 0 fences
// BEFORE the barrier, so the other threads stores race with the last block (a GPU will probably
// print 2).
#include <cstdio>

__global__ void k(int* parts, unsigned* done, int* out) {
  if (threadIdx.x == 0) __threadfence();
  if (threadIdx.x == 63) parts[blockIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(done, 1) == gridDim.x - 1) {
    __threadfence();
    *out = parts[0] + parts[1];
  }
}

int main() {
  int* m;
  cudaMallocManaged(&m, 16);
  m[2] = 0;
  k<<<2, 64>>>(m, (unsigned*)m + 2, m + 3);
  cudaDeviceSynchronize();
  printf("%d\n", m[3]);
  cudaFree(m);
}

// finding: data-race
