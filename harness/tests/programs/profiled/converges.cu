// The host goes on until a kernel says that it is done, which one that is never run cannot.
#include <cstdio>

__global__ void settle(int* done, int turns) {
  unsigned bits = threadIdx.x;
  for (int i = 0; i < turns; ++i) bits = bits * bits + 1;
  if (bits != 7) *done = 1;
}

int main() {
  int *d_done, done = 0;
  cudaMalloc(&d_done, sizeof done);
  while (done == 0) {
    cudaMemset(d_done, 0, sizeof done);
    settle<<<100000, 256>>>(d_done, 1000);
    cudaMemcpy(&done, d_done, sizeof done, cudaMemcpyDeviceToHost);
  }
}
