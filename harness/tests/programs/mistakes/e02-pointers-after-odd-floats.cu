// Mistake: 8-byte pointers are carved out straight after an odd number of floats.
#include <cstdio>

__global__ void indirect(float *out, int n) {
  extern __shared__ float block[];
  float *values = block;
#ifdef FIXED
  float **links = (float **)(values + (n + 1) / 2 * 2);
#else
  float **links = (float **)(values + n); // <-- here
#endif
  const int t = threadIdx.x;
  values[t] = t;
  links[t] = &values[n - 1 - t]; // <-- here
  __syncthreads();
  out[t] = *links[(t + 1) % n]; // <-- here
}

int main() {
  const int n = 33;
  float out[n] = {}, *d;
  cudaMalloc(&d, sizeof out);
  indirect<<<1, n, (n + 1) * sizeof(float) + n * sizeof(float *)>>>(d, n);
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(out[0] == 31 ? "result: ok" : "result: wrong");
}
// finding: misaligned-access
