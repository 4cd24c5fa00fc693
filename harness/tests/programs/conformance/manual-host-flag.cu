// A GPU runs a kernel that waits for a mapped flag.
#include <cstdio>
#include <cstdlib>

__global__ void k(volatile int* f) {
  while (*f == 0)
    ;
}

int main() {
  int* f;
  cudaHostAlloc(&f, 4, cudaHostAllocMapped);
  *f = 0;
  k<<<1, 1>>>(f);
  *(volatile int*)f = 1;
  cudaDeviceSynchronize();
  cudaFreeHost(f);
}
