// Mistake: cudaMemset is asked to fill floats with 500. It keeps the value's lowest byte and
// repeats that, so every float starts as a huge negative number.
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int kRoutes = 128;
constexpr float kCeiling = 500.f;

__global__ void keepCheaper(float *best) { best[threadIdx.x] = fminf(best[threadIdx.x], 6.f * threadIdx.x); }

int main() {
  std::vector<float> best(kRoutes, kCeiling);
  const size_t bytes = kRoutes * sizeof(float);
  float *dBest;
  cudaMalloc(&dBest, bytes);
#ifdef FIXED
  cudaMemcpy(dBest, best.data(), bytes, cudaMemcpyHostToDevice);
#else
  cudaMemset(dBest, kCeiling, bytes); // <-- here
#endif
  keepCheaper<<<1, kRoutes>>>(dBest);
  cudaMemcpy(best.data(), dBest, bytes, cudaMemcpyDeviceToHost);
  bool ok = true;
  for (int r = 0; r < kRoutes; ++r) ok = ok && best[r] == std::min(kCeiling, 6.f * r);
  cudaFree(dBest);
  std::printf("result: %s\n", ok ? "ok" : "wrong");
}
// warning: memset-value
