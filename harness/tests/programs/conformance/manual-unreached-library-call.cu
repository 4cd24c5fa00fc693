// flags: -lcublas
// A shared header's set-up function names cuBLAS. This program never calls it. Link with -lcublas.
#include <cublas_v2.h>
#include <cstdio>
cublasHandle_t blas;

void open_blas() { cublasCreate(&blas); }

__global__ void hello() { printf("thread %d\n", threadIdx.x); }

int main() {
  hello<<<1, 1>>>();
  cudaDeviceSynchronize();
}
