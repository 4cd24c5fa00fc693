// Mistake: a kernel reads with __ldg what it has just written.
#include <cstdio>

__global__ void swap_neighbours(int* scratch, int* out) {
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
#ifdef FIXED
  out[threadIdx.x] = scratch[threadIdx.x ^ 1];
#else
  out[threadIdx.x] = __ldg(&scratch[threadIdx.x ^ 1]); // <-- here
#endif
}

int main() {
  int *scratch, *out;
  cudaMalloc(&scratch, 64 * sizeof(int));
  cudaMallocManaged(&out, 64 * sizeof(int));
  swap_neighbours<<<1, 64>>>(scratch, out);
  cudaDeviceSynchronize();
  std::printf("result: %s\n", out[4] == 5 ? "ok" : "wrong");
  cudaFree(scratch);
  cudaFree(out);
}
// finding: restrict-alias
