// Manual (PTX ISA): discard, applypriority and pmevent (__prof_trigger) are sm_80 instructions that
// change no result here; so it prints cudaSuccess.
#include <cstdio>
#define N(x) cudaGetErrorName(x)
#include <cuda/annotated_ptr>
#include <cuda/discard_memory>

__global__ void k(int* p) {
  cuda::apply_access_property(p, 128, cuda::access_property::normal{});
  cuda::discard_memory(p, 128);
  __prof_trigger(1);
}

int main() {
  int* d;
  cudaMalloc(&d, 256);
  k<<<1, 1>>>(d);
  printf("%s\n", N(cudaDeviceSynchronize()));
  cudaFree(d);
}
