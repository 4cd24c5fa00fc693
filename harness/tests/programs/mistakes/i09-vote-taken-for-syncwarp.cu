// Mistake: a warp vote stands between the lanes' shared stores and their loads, in place of a
// __syncwarp. A vote brings the lanes together, but orders no memory.
#include <cstdio>
#include <vector>

__global__ void packEvens(const int *in, int *out) {
  __shared__ int tray[32];
  const int lane = threadIdx.x, v = in[lane];
  const unsigned evens = __ballot_sync(~0u, v % 2 == 0);
  if (v % 2 == 0) tray[__popc(evens & ((1u << lane) - 1))] = v; // <-- here
  const bool anything = __any_sync(~0u, v % 2 == 0); // <-- here
#ifdef FIXED
  __syncwarp();
#endif
  out[lane] = anything && lane < __popc(evens) ? tray[lane] : -1; // <-- here
}

int main() {
  std::vector<int> in(32), got(32), want;
  for (int i = 0; i < 32; ++i) in[i] = (i * i + 3 * i) / 2 + 1;
  for (int v : in)
    if (v % 2 == 0) want.push_back(v);
  want.resize(32, -1);
  int *dIn, *dOut;
  cudaMalloc(&dIn, 32 * sizeof(int));
  cudaMalloc(&dOut, 32 * sizeof(int));
  cudaMemcpy(dIn, in.data(), 32 * sizeof(int), cudaMemcpyHostToDevice);
  packEvens<<<1, 32>>>(dIn, dOut);
  cudaMemcpy(got.data(), dOut, 32 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(dIn);
  cudaFree(dOut);
  std::printf("result: %s\n", got == want ? "ok" : "wrong");
}
// finding: data-race
