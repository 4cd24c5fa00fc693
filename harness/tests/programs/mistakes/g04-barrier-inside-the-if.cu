// Mistake: the reduction's barrier is inside the if, so the idle threads skip it.
#include <cstdio>

__global__ void reduce(int *out) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  for (int step = 64; step > 0; step >>= 1) {
    if (t < step) {
      s[t] += s[t + step]; // <-- here
#ifndef FIXED
      __syncthreads(); // <-- here
#endif
    }
#ifdef FIXED
    __syncthreads();
#endif
  }
  if (t == 0) *out = s[0];
}

int main() {
  int sum = 0, *d;
  cudaMalloc(&d, sizeof sum);
  reduce<<<1, 128>>>(d);
  cudaMemcpy(&sum, d, sizeof sum, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(sum == 8128 ? "result: ok" : "result: wrong");
}
// finding: barrier-divergence
