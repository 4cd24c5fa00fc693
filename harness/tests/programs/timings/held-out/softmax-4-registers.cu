// Softmax of 24576 rows of 1024 floats: one warp a row, read once as float4 into registers, with
// the fast exponential.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 24576, COLS = 1024;
constexpr int THREADS = 128, EACH = COLS / 128;

__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ float warp_max(float v) {
  for (int d = 16; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
  return v;
}

__global__ void measured(const float4* in, float4* out) {
  int base = (blockIdx.x * THREADS + threadIdx.x) / 32 * (COLS / 4) + threadIdx.x % 32;
  float4 v[EACH];
  float top = -INFINITY, sum = 0;
#pragma unroll
  for (int i = 0; i < EACH; ++i) {
    v[i] = in[base + i * 32];
    top = fmaxf(top, fmaxf(fmaxf(v[i].x, v[i].y), fmaxf(v[i].z, v[i].w)));
  }
  top = warp_max(top);
#pragma unroll
  for (float4& e : v) {
    e = make_float4(__expf(e.x - top), __expf(e.y - top), __expf(e.z - top), __expf(e.w - top));
    sum += e.x + e.y + e.z + e.w;
  }
  float s = 1 / warp_sum(sum);
#pragma unroll
  for (int i = 0; i < EACH; ++i)
    out[base + i * 32] = make_float4(v[i].x * s, v[i].y * s, v[i].z * s, v[i].w * s);
}

int main() {
  auto in = random_floats(ROWS * COLS, -4, 4);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(ROWS * COLS);

  measured<<<ROWS * 32 / THREADS, THREADS>>>((const float4*)d_in, (float4*)d_out);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int row = next_random() % ROWS, i = row * COLS + next_random() % COLS;
    double sum = 0;
    for (int c = 0; c < COLS; ++c) sum += std::exp(in[row * COLS + c]);
    double want = std::exp(in[i]) / sum;
    ok = within(fetch(d_out + i), want, 1e-3 * want);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_in);
  cudaFree(d_out);
  return ok ? 0 : 1;
}
