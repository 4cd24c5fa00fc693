// Mistake: two streams work on separate outputs but share one scratch buffer.
#include <cstdio>

__global__ void stage(int *scratch, int seed) {
  scratch[threadIdx.x] = seed + threadIdx.x; // <-- here
}
__global__ void finish(const int *scratch, int *out) {
  out[threadIdx.x] = scratch[63 - threadIdx.x]; // <-- here
}

int main() {
  int out[128], *dOut, *scratch;
  cudaStream_t s[2];
  cudaMalloc(&dOut, sizeof out);
  cudaMalloc(&scratch, sizeof out);
  for (auto &stream : s) cudaStreamCreate(&stream);
  for (int k = 0; k < 2; k++) {
#ifdef FIXED
    int *mine = scratch + 64 * k;
#else
    int *mine = scratch;
#endif
    stage<<<1, 64, 0, s[k]>>>(mine, 100 * k);        // <-- here
    finish<<<1, 64, 0, s[k]>>>(mine, dOut + 64 * k); // <-- here
  }
  cudaMemcpy(out, dOut, sizeof out, cudaMemcpyDeviceToHost);
  for (auto stream : s) cudaStreamDestroy(stream);
  cudaFree(dOut);
  cudaFree(scratch);
  puts(out[0] == 63 && out[64] == 163 ? "result: ok" : "result: wrong");
}
// finding: stream-race
