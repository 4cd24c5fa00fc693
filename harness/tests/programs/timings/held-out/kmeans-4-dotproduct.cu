// Nearest of 64 centres for 2^20 points in 16 dimensions: four points a thread, compared by dot
// products with the centres' norms worked out first.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 20, D = 16, K = 64, THREADS = 256;
constexpr int EACH = 4;

__global__ void measured(const float* points, const float* centres, int* label) {
  __shared__ float norm[K];
  __shared__ float sc[K * D];
  for (int e = threadIdx.x; e < K * D; e += THREADS) sc[e] = centres[e];
  __syncthreads();
  if (threadIdx.x < K) {
    float sum = 0;
    for (int d = 0; d < D; ++d) sum += sc[threadIdx.x * D + d] * sc[threadIdx.x * D + d];
    norm[threadIdx.x] = sum / 2;
  }
  __syncthreads();
  int first = blockIdx.x * THREADS * EACH + threadIdx.x, nearest[EACH] = {};
  float p[EACH][D], best[EACH];
#pragma unroll
  for (int e = 0; e < EACH; ++e) {
    best[e] = INFINITY;
    for (int d = 0; d < D; ++d) p[e][d] = points[d * N + first + e * THREADS];
  }
  for (int k = 0; k < K; ++k) {
#pragma unroll
    for (int e = 0; e < EACH; ++e) {
      float score = norm[k];
      for (int d = 0; d < D; ++d) score -= p[e][d] * sc[k * D + d];
      if (score < best[e]) {
        best[e] = score;
        nearest[e] = k;
      }
    }
  }
  for (int e = 0; e < EACH; ++e) label[first + e * THREADS] = nearest[e];
}

int main() {
  auto points = random_floats(N * D, 0, 1), centres = random_floats(K * D, 0, 1);
  float *d_points = to_device(points), *d_centres = to_device(centres);
  int* d_label = device_zeros<int>(N);

  measured<<<N / EACH / THREADS, THREADS>>>(d_points, d_centres, d_label);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int i = next_random() % N, got = fetch(d_label + i);
    double best = 1e30, chosen = -1;
    for (int k = 0; k < K; ++k) {
      double sum = 0;
      for (int d = 0; d < D; ++d) {
        double gap = points[d * N + i] - centres[k * D + d];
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
