// Mistake: a __constant__ array is filled with cudaMemcpy, which is handed its host-side stand-in.
#include <cstdio>

__constant__ int weights[4];
__global__ void weigh(int *out) { out[threadIdx.x] = 10 * weights[threadIdx.x]; }

int main() {
  int w[4] = {1, 2, 3, 4}, *out;
  cudaMalloc(&out, sizeof w);
#ifdef FIXED
  cudaMemcpyToSymbol(weights, w, sizeof w);
#else
  cudaMemcpy(weights, w, sizeof w, cudaMemcpyHostToDevice); // <-- here
#endif
  weigh<<<1, 4>>>(out);
  cudaMemcpy(w, out, sizeof w, cudaMemcpyDeviceToHost);
  cudaFree(out);
  puts(w[3] == 40 ? "result: ok" : "result: wrong");
}
// finding: copy-direction
