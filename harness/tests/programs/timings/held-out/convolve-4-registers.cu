// A 7 x 7 filter over a 4096 x 3072 image: a shared tile, and eight outputs a thread that share
// each value read from it.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int W = 4096, H = 3072, R = 3, K = 2 * R + 1;
constexpr int BX = 32, BY = 8, EACH = 8, TW = BX + 2 * R, TH = BY * EACH + 2 * R;

__constant__ float weights[K * K];

__device__ float pixel(const float* in, int x, int y) {
  return x >= 0 && x < W && y >= 0 && y < H ? in[y * W + x] : 0.0f;
}

__global__ void measured(const float* in, float* out) {
  __shared__ float tile[TH][TW];
  int left = blockIdx.x * BX, top = blockIdx.y * BY * EACH;
  for (int e = threadIdx.y * BX + threadIdx.x; e < TW * TH; e += BX * BY)
    tile[e / TW][e % TW] = pixel(in, left + e % TW - R, top + e / TW - R);
  __syncthreads();
  int first = threadIdx.y * EACH;
  float sum[EACH] = {};
#pragma unroll
  for (int r = 0; r < EACH + 2 * R; ++r) {
#pragma unroll
    for (int i = 0; i < K; ++i) {
      float v = tile[first + r][threadIdx.x + i];
#pragma unroll
      for (int o = 0; o < EACH; ++o) {
        if (r >= o && r - o < K) sum[o] += weights[(r - o) * K + i] * v;
      }
    }
  }
  for (int o = 0; o < EACH; ++o) out[(top + first + o) * W + left + threadIdx.x] = sum[o];
}

int main() {
  auto in = random_floats(W * H, 0, 1), filter = random_floats(K * K, -1, 1);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(W * H);
  cudaMemcpyToSymbol(weights, filter.data(), K * K * sizeof(float));

  measured<<<dim3(W / BX, H / BY / EACH), dim3(BX, BY)>>>(d_in, d_out);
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
  return ok ? 0 : 1;
}
