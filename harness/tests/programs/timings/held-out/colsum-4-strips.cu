// Column sums of an 8192 x 4096 float matrix: a thread sums four columns over a strip of 64 rows,
// then adds them atomically.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 8192, COLS = 4096;
constexpr int THREADS = 128, STRIP = 64;

__global__ void measured(const float4* in, float* sums) {
  int quad = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * STRIP;
  float4 sum = {};
#pragma unroll 8
  for (int r = 0; r < STRIP; ++r) {
    float4 v = in[(top + r) * (COLS / 4) + quad];
    sum.x += v.x;
    sum.y += v.y;
    sum.z += v.z;
    sum.w += v.w;
  }
  atomicAdd(&sums[4 * quad], sum.x);
  atomicAdd(&sums[4 * quad + 1], sum.y);
  atomicAdd(&sums[4 * quad + 2], sum.z);
  atomicAdd(&sums[4 * quad + 3], sum.w);
}

int main() {
  auto in = random_floats(ROWS * COLS, -1, 1);
  float* d_in = to_device(in);
  float* d_sums = device_zeros<float>(COLS);

  measured<<<dim3(COLS / 4 / THREADS, ROWS / STRIP), THREADS>>>((const float4*)d_in, d_sums);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int col = next_random() % COLS;
    double want = 0;
    for (int r = 0; r < ROWS; ++r) want += in[r * COLS + col];
    ok = within(fetch(d_sums + col), want, 1e-2);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_in);
  cudaFree(d_sums);
  return ok ? 0 : 1;
}
