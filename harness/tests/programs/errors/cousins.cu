// flags: -rdc=true
// Grandchildren of two blocks write one word.
#include <cstdio>
#include <cstdlib>

__global__ void leaf(int* o, int v) { *o = v; }

__global__ void mid(int* o, int v) { leaf<<<1, 1>>>(o, v); }

__global__ void top(int* o) { mid<<<1, 1>>>(o, blockIdx.x + 1); }

int main() {
  int* d;
  cudaMalloc(&d, 4);
  top<<<2, 1>>>(d);
  cudaDeviceSynchronize();
  cudaFree(d);
}

// finding: data-race
