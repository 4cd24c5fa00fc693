// Manual (driver_types.h, cudaErrorIllegalAddress): only a new process recovers from this fault; so
// the calls after the reset fail.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

__global__ void put(int* p) { *p = 7; }

int main() {
  put<<<1, 1>>>(nullptr);
  printf("sync %s\n", N(cudaDeviceSynchronize()));
  printf("reset %s\n", N(cudaDeviceReset()));
  int* d = nullptr;
  printf("malloc %s\n", N(cudaMalloc(&d, 4)));
  if (d) {
    put<<<1, 1>>>(d);
    printf("sync %s\n", N(cudaDeviceSynchronize()));
    cudaFree(d);
  }
}
