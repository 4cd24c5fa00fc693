// Column sums of an 8192 x 4096 float matrix: one thread a column, which coalesces but leaves one
// warp a multiprocessor.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 8192, COLS = 4096;
constexpr int THREADS = 32;

__global__ void measured(const float* in, float* sums) {
  int col = blockIdx.x * THREADS + threadIdx.x;
  float sum = 0;
  for (int r = 0; r < ROWS; ++r) sum += in[r * COLS + col];
  sums[col] = sum;
}

int main() {
  auto in = random_floats(ROWS * COLS, -1, 1);
  float* d_in = to_device(in);
  float* d_sums = device_zeros<float>(COLS);

  measured<<<COLS / THREADS, THREADS>>>(d_in, d_sums);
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
