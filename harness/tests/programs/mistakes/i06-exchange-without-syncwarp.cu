// Mistake: lanes of one warp swap values through shared memory with no __syncwarp between write and read.
#include <cstdio>

__global__ void transpose4x8(int* out) {
  __shared__ int cell[4][8];
  const int lane = threadIdx.x;
  cell[lane / 8][lane % 8] = lane;  // <-- here
#ifdef FIXED
  __syncwarp();
#endif
  out[lane] = cell[lane % 4][lane / 4];  // <-- here
}

int main() {
  int out[32], *d;
  cudaMalloc(&d, sizeof out);
  transpose4x8<<<1, 32>>>(d);
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(out[1] == 8 ? "result: ok" : "result: wrong");
}
// finding: data-race
