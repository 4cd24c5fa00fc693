// Mistake: a loop has its barrier after the stores, and none before the next turn's.
#include <cstdio>

__global__ void rotate(int* out) {
  __shared__ int ring[64];
  int mine = threadIdx.x;
  for (int turn = 0; turn < 3; ++turn) {
    ring[threadIdx.x] = mine; // <-- here
    __syncthreads();
    mine = ring[(threadIdx.x + 32) % 64];
#ifdef FIXED
    __syncthreads();
#endif
  }
  out[threadIdx.x] = mine;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 64 * sizeof(int));
  rotate<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  std::printf("result: %s\n", out[1] == 33 ? "ok" : "wrong");
  cudaFree(out);
}
// finding: data-race
