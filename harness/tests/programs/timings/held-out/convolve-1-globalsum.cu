// A 7 x 7 filter over a 4096 x 3072 image: weights in global memory, and each product added to the
// output in place.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int W = 4096, H = 3072, R = 3, K = 2 * R + 1;
constexpr int BX = 16, BY = 16;

__device__ float pixel(const float* in, int x, int y) {
  return x >= 0 && x < W && y >= 0 && y < H ? in[y * W + x] : 0.0f;
}

__global__ void measured(const float* in, const float* weights, float* out) {
  int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
  for (int j = 0; j < K; ++j) {
    for (int i = 0; i < K; ++i)
      out[y * W + x] += weights[j * K + i] * pixel(in, x + i - R, y + j - R);
  }
}

int main() {
  auto in = random_floats(W * H, 0, 1), filter = random_floats(K * K, -1, 1);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(W * H);
  float* d_filter = to_device(filter);

  measured<<<dim3(W / BX, H / BY), dim3(BX, BY)>>>(d_in, d_filter, d_out);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int x = R + next_random() % (W - 2 * R), y = R + next_random() % (H - 2 * R);
    double want = 0;
    for (int k = 0; k < K * K; ++k) want += filter[k] * in[(y + k / K - R) * W + x + k % K - R];
    ok = within(fetch(d_out + y * W + x), want, 1e-4);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_in);
  cudaFree(d_out);
  cudaFree(d_filter);
  return ok ? 0 : 1;
}
