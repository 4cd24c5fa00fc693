// Mistake: squares of modest half values are summed in a half, which passes 65504 and becomes
// infinity. Dividing by its root then turns every output into zero.
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

constexpr int kVectors = 32, kLength = 128;

__global__ void toUnitLength(__half *data) {
  __half *v = data + threadIdx.x * kLength;
#ifdef FIXED
  float energy = 0;
  for (int k = 0; k < kLength; ++k) energy += __half2float(v[k]) * __half2float(v[k]);
#else
  __half energy = __float2half(0.f);
  for (int k = 0; k < kLength; ++k) energy += v[k] * v[k]; // <-- here
#endif
  const float scale = rsqrtf(static_cast<float>(energy));
  for (int k = 0; k < kLength; ++k) v[k] = __float2half(__half2float(v[k]) * scale);
}

int main() {
  std::vector<__half> data(kVectors * kLength);
  for (size_t i = 0; i < data.size(); ++i) data[i] = __float2half(20.f + i % 17);
  const size_t bytes = data.size() * sizeof(__half);
  __half *dData;
  cudaMalloc(&dData, bytes);
  cudaMemcpy(dData, data.data(), bytes, cudaMemcpyHostToDevice);
  toUnitLength<<<1, kVectors>>>(dData);
  cudaMemcpy(data.data(), dData, bytes, cudaMemcpyDeviceToHost);
  float energy = 0;
  for (__half h : data) energy += __half2float(h) * __half2float(h);
  cudaFree(dData);
  std::printf("result: %s\n", std::fabs(energy / kVectors - 1) < 0.01f ? "ok" : "wrong");
}
// warning: not-finite
