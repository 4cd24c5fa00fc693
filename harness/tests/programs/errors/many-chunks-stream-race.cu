// Chunk 0 is read by another stream, unordered, after 100 later operations.
#include <cstdio>
#include <cstdlib>

__global__ void w(int* a) { a[threadIdx.x] = 1; }

__global__ void r(int* a, int* o) { o[threadIdx.x] = a[threadIdx.x]; }

int main() {
  int *d, *o;
  cudaMalloc(&d, 100 * 128);
  cudaMalloc(&o, 128);
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  for (int c = 0; c < 100; c++) w<<<1, 32, 0, a>>>(d + 32 * c);
  r<<<1, 32, 0, b>>>(d, o);
  cudaDeviceSynchronize();
  cudaFree(d);
  cudaFree(o);
}

// finding: stream-race
