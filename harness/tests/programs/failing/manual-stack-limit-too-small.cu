// Manual (cudaLimitStackSize, 1 KiB by default): 400 frames of 256 bytes overflow the stack, so the
// kernel faults.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

__device__ __noinline__ int down(int n) {
  volatile int a[64];
  for (int i = 0; i < 64; ++i) a[i] = n;
  return n == 0 ? 0 : down(n - 1) + a[n % 64];
}

__global__ void go(int* out, int n) { *out = down(n); }

int main() {
  int* m;
  cudaMallocManaged(&m, 4);
  go<<<1, 1>>>(m, 400);
  printf("sync %s\n", N(cudaDeviceSynchronize()));
  cudaFree(m);
}
