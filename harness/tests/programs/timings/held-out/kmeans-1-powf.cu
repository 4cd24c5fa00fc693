// Nearest of 64 centres for 2^20 points in 16 dimensions: squares taken with powf, and a needless
// square root.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 20, D = 16, K = 64, THREADS = 256;

__global__ void measured(const float* points, const float* centres, int* label) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  float best = INFINITY;
  int nearest = 0;
  for (int k = 0; k < K; ++k) {
    float sum = 0;
    for (int d = 0; d < D; ++d) sum += powf(points[i * D + d] - centres[k * D + d], 2.0f);
    sum = sqrtf(sum);
    if (sum < best) {
      best = sum;
      nearest = k;
    }
  }
  label[i] = nearest;
}

int main() {
  auto points = random_floats(N * D, 0, 1), centres = random_floats(K * D, 0, 1);
  float *d_points = to_device(points), *d_centres = to_device(centres);
  int* d_label = device_zeros<int>(N);

  measured<<<N / THREADS, THREADS>>>(d_points, d_centres, d_label);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int i = next_random() % N, got = fetch(d_label + i);
    double best = 1e30, chosen = -1;
    for (int k = 0; k < K; ++k) {
      double sum = 0;
      for (int d = 0; d < D; ++d) {
        double gap = points[i * D + d] - centres[k * D + d];
        sum += gap * gap;
      }
      best = std::min(best, sum);
      if (k == got) chosen = sum;
    }
    ok = within(chosen, best, 1e-4);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_points);
  cudaFree(d_centres);
  cudaFree(d_label);
  return ok ? 0 : 1;
}
