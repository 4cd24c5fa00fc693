// Column sums of an 8192 x 4096 float matrix: one block a column, so that its loads are a row
// apart.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 8192, COLS = 4096;
constexpr int THREADS = 256;

__global__ void measured(const float* in, float* sums) {
  __shared__ float parts[THREADS];
  int t = threadIdx.x, col = blockIdx.x;
  float sum = 0;
  for (int r = t; r < ROWS; r += THREADS) sum += in[r * COLS + col];
  parts[t] = sum;
  __syncthreads();
  for (int d = THREADS / 2; d > 0; d /= 2) {
    if (t < d) parts[t] += parts[t + d];
    __syncthreads();
  }
  if (t == 0) sums[col] = parts[0];
}

int main() {
  auto in = random_floats(ROWS * COLS, -1, 1);
  float* d_in = to_device(in);
  float* d_sums = device_zeros<float>(COLS);

  measured<<<COLS, THREADS>>>(d_in, d_sums);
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
