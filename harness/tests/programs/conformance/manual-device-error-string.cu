// flags: -rdc=true
// Manual (device runtime API reference): cudaGetErrorString is callable in a kernel; so it prints
// "no error". Needs -rdc=true.
#include <cstdio>

__global__ void child() {}

__global__ void parent() {
  child<<<1, 1>>>();
  printf("%s\n", cudaGetErrorString(cudaGetLastError()));
}

int main() {
  parent<<<1, 1>>>();
  cudaDeviceSynchronize();
}
