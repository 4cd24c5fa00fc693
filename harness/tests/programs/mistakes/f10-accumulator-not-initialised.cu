// Mistake: a local sum is declared without a value. The optimiser usually picks 0.
#include <cstdio>

__global__ void triangle(int *out) {
#ifdef FIXED
  int sum = 0;
#else
  int sum; // <-- here
#endif
  for (int k = 0; k <= threadIdx.x; k++) sum += k; // <-- here
  out[threadIdx.x] = sum; // <-- here
}

int main() {
  int out[32], *d;
  cudaMalloc(&d, sizeof out);
  triangle<<<1, 32>>>(d);
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(out[31] == 496 ? "result: ok" : "result: wrong");
}
// finding: uninitialised-read
