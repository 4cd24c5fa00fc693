// Softmax of 24576 rows of 1024 floats: one warp a row, the maximum and the sum found in one pass.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 24576, COLS = 1024;
constexpr int THREADS = 256;

__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ float warp_max(float v) {
  for (int d = 16; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
  return v;
}

__global__ void measured(const float* in, float* out) {
  int base = (blockIdx.x * THREADS + threadIdx.x) / 32 * COLS, lane = threadIdx.x % 32;
  float top = -INFINITY, sum = 0;
  for (int c = lane; c < COLS; c += 32) {
    float v = in[base + c], next = fmaxf(top, v);
    sum = sum * expf(top - next) + expf(v - next);
    top = next;
  }
  float row_top = warp_max(top), scale = 1 / warp_sum(sum * expf(top - row_top));
  for (int c = lane; c < COLS; c += 32) out[base + c] = expf(in[base + c] - row_top) * scale;
}

int main() {
  auto in = random_floats(ROWS * COLS, -4, 4);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(ROWS * COLS);

  measured<<<ROWS * 32 / THREADS, THREADS>>>(d_in, d_out);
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
