// Copy-out-of-bounds: 1024 bytes are copied into a 256-byte global array.
#include <cstdio>
#include <cstdlib>
float h[64];

int main() {
  float* d;
  cudaMalloc(&d, 1024);
  cudaMemset(d, 0, 1024);
  cudaMemcpy(h, d, 1024, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts("done");
}

// finding: copy-out-of-bounds
