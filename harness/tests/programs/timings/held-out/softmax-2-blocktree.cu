// Softmax of 24576 rows of 1024 floats: one block a row, two trees in shared memory, and the output
// written twice.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 24576, COLS = 1024;
constexpr int THREADS = 512;

__global__ void measured(const float* in, float* out) {
  __shared__ float tops[THREADS], sums[THREADS];
  int t = threadIdx.x, base = blockIdx.x * COLS;
  float top = -INFINITY, sum = 0;
  for (int c = t; c < COLS; c += THREADS) top = fmaxf(top, in[base + c]);
  tops[t] = top;
  __syncthreads();
  for (int d = THREADS / 2; d > 0; d /= 2) {
    if (t < d) tops[t] = fmaxf(tops[t], tops[t + d]);
    __syncthreads();
  }
  for (int c = t; c < COLS; c += THREADS) {
    float e = expf(in[base + c] - tops[0]);
    out[base + c] = e;
    sum += e;
  }
  sums[t] = sum;
  __syncthreads();
  for (int d = THREADS / 2; d > 0; d /= 2) {
    if (t < d) sums[t] += sums[t + d];
    __syncthreads();
  }
  for (int c = t; c < COLS; c += THREADS) out[base + c] /= sums[0];
}

int main() {
  auto in = random_floats(ROWS * COLS, -4, 4);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(ROWS * COLS);

  measured<<<ROWS, THREADS>>>(d_in, d_out);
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
