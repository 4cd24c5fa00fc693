// Mistake: a 40 x 40 block has more than 1,024 threads, so the launch never runs.
#include <cstdio>

__global__ void table(int *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * n + x] = x * y;
}

int main() {
  const int n = 40;
  int out[n * n] = {}, *d;
  cudaMalloc(&d, sizeof out);
#ifdef FIXED
  table<<<dim3(2, 2), dim3(n / 2, n / 2)>>>(d, n);
#else
  table<<<1, dim3(n, n)>>>(d, n); // <-- here
#endif
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(out[n * n - 1] == 39 * 39 ? "result: ok" : "result: wrong");
}
// finding: invalid-launch
