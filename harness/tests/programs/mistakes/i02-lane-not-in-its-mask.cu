// Mistake: the mask has four f's instead of eight, so the upper 16 lanes call without being named.
#include <cstdio>

#ifdef FIXED
#define ALL_LANES 0xffffffff
#else
#define ALL_LANES 0xffff
#endif

__global__ void warpSum(int *out) {
  int v = threadIdx.x;
  for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(ALL_LANES, v, d); // <-- here
  out[threadIdx.x] = v;
}

int main() {
  int out[32] = {}, *d;
  cudaMalloc(&d, sizeof out);
  warpSum<<<1, 32>>>(d);
  cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(d);
  puts(out[0] == 496 ? "result: ok" : "result: wrong");
}
// finding: warp-mask
