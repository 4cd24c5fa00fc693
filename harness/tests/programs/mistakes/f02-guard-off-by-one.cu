// Mistake: the guard says <= n, so one thread writes one element past the end.
#include <cstdio>

__global__ void iota(int *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  if (i < n)
#else
  if (i <= n) // <-- here
#endif
    v[i] = i; // <-- here
}

int main() {
  const int n = 300;
  int *v;
  cudaMallocManaged(&v, n * sizeof(int));
  iota<<<(n + 127) / 128, 128>>>(v, n);
  cudaDeviceSynchronize();
  puts(v[n - 1] == n - 1 ? "result: ok" : "result: wrong");
  cudaFree(v);
}
// finding: out-of-bounds
