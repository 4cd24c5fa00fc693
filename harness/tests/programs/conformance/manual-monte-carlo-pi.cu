// Clean. Monte Carlo pi, one block of 256 threads, a million samples each.
#include <cstdio>

__global__ void pi(unsigned long long* hits, int n) {
  unsigned s = threadIdx.x * 2654435761u + 1;
  int in = 0;
  for (int i = 0; i < n; i++) {
    s = s * 1664525 + 1013904223;
    float x = s / 4294967296.f;
    s = s * 1664525 + 1013904223;
    float y = s / 4294967296.f;
    in += x * x + y * y < 1;
  }
  atomicAdd(hits, (unsigned long long)in);
}

int main() {
  unsigned long long* h;
  cudaMallocManaged(&h, 8);
  *h = 0;
  pi<<<1, 256>>>(h, 1000000);
  cudaDeviceSynchronize();
  printf("%.3f\n", 4.0 * *h / 256e6);
  cudaFree(h);
}
