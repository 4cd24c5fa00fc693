// Mistake: no barrier lies between filling the tile and the first step of the tree. With this short
// input, the other warps happen to store the zero that the tile held already.
#include <cstdio>

constexpr int kThreads = 128;

__global__ void total(const int *tips, int count, int *out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = 0;
  __syncthreads();
  tile[t] = t < count ? tips[t] : 0; // <-- here
#ifdef FIXED
  __syncthreads();
#endif
  for (int half = kThreads / 2; half > 0; half /= 2) {
    if (t < half) tile[t] += tile[t + half]; // <-- here
    __syncthreads();
  }
  if (t == 0) *out = tile[0];
}

int main() {
  const int tips[5] = {3, 1, 4, 1, 5};
  int *dTips, *dOut, out = 0;
  cudaMalloc(&dTips, sizeof tips);
  cudaMalloc(&dOut, sizeof out);
  cudaMemcpy(dTips, tips, sizeof tips, cudaMemcpyHostToDevice);
  total<<<1, kThreads>>>(dTips, 5, dOut);
  cudaMemcpy(&out, dOut, sizeof out, cudaMemcpyDeviceToHost);
  cudaFree(dTips);
  cudaFree(dOut);
  std::printf("result: %s\n", out == 14 ? "ok" : "wrong");
}
// finding: data-race
