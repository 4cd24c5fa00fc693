// Manual (cudaMalloc): more than the device has returns cudaErrorMemoryAllocation, and the program
// goes on; so it prints that and "fell back".
#include <cstdio>
#define N(x) cudaGetErrorName(x)

int main() {
  size_t avail, total;
  cudaMemGetInfo(&avail, &total);
  char* d;
  cudaError_t e = cudaMalloc(&d, total + 1);
  printf("%s\n", N(e));
  if (e != cudaSuccess) {
    cudaGetLastError();
    cudaMalloc(&d, 1024);
    puts("fell back");
  }
  cudaFree(d);
}
