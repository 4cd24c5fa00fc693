// Mistake: the second part starts n bytes into the block instead of n floats, inside the first.
#include <cstdio>

__global__ void pairUp(float* out, int n) {
  extern __shared__ char bytes[];
  float* xs = reinterpret_cast<float*>(bytes);
#ifdef FIXED
  float* ys = reinterpret_cast<float*>(bytes + n * sizeof(float));
#else
  float* ys = reinterpret_cast<float*>(bytes + n);  // <-- here
#endif
  xs[threadIdx.x] = threadIdx.x;  // <-- here
  ys[threadIdx.x] = 1000;         // <-- here
  __syncthreads();
  out[threadIdx.x] = xs[n - 1 - threadIdx.x] + ys[threadIdx.x];
}

int main() {
  const int n = 64;
  float out[n], *d;
  cudaMalloc(&d, sizeof out);
  pairUp<<<1, n, 2 * sizeof out>>>(d, n);
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  bool ok = true;
  for (int i = 0; i < n; ++i) ok &= out[i] == 1063 - i;
  puts(ok ? "result: ok" : "result: wrong");
}
// finding: data-race
