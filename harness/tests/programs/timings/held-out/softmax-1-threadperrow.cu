// Softmax of 24576 rows of 1024 floats: one thread a row, in three uncoalesced passes.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int ROWS = 24576, COLS = 1024;
constexpr int THREADS = 128;

__global__ void measured(const float* in, float* out) {
  int base = (blockIdx.x * THREADS + threadIdx.x) * COLS;
  float top = -INFINITY, sum = 0;
  for (int c = 0; c < COLS; ++c) top = fmaxf(top, in[base + c]);
  for (int c = 0; c < COLS; ++c) sum += expf(in[base + c] - top);
  for (int c = 0; c < COLS; ++c) out[base + c] = expf(in[base + c] - top) / sum;
}

int main() {
  auto in = random_floats(ROWS * COLS, -4, 4);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(ROWS * COLS);

  measured<<<ROWS / THREADS, THREADS>>>(d_in, d_out);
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
