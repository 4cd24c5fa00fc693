// Black-Scholes call and put prices of 2^23 options: the textbook formula in double precision, with
// four normal integrals.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 23;
constexpr float RATE = 0.03f, VOL = 0.25f;
constexpr int THREADS = 256;

__device__ double normal(double x) { return 0.5 * erfc(-x / sqrt(2.0)); }

__global__ void measured(const float* spot, const float* strike, const float* years, float* call,
                         float* put) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  double s = spot[i], k = strike[i], t = years[i];
  double d1 = (log(s / k) + (RATE + 0.5 * VOL * VOL) * t) / (VOL * sqrt(t));
  double d2 = d1 - VOL * sqrt(t);
  call[i] = s * normal(d1) - k * exp(-RATE * t) * normal(d2);
  put[i] = k * exp(-RATE * t) * normal(-d2) - s * normal(-d1);
}

int main() {
  auto spot = random_floats(N, 20, 80), strike = random_floats(N, 20, 80);
  auto years = random_floats(N, 0.25f, 4);
  float *d_spot = to_device(spot), *d_strike = to_device(strike), *d_years = to_device(years);
  float *d_call = device_zeros<float>(N), *d_put = device_zeros<float>(N);

  measured<<<N / THREADS, THREADS>>>(d_spot, d_strike, d_years, d_call, d_put);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int i = next_random() % N;
    double width = VOL * std::sqrt(years[i]), owed = strike[i] * std::exp(-RATE * years[i]);
    double d1 = std::log(spot[i] / owed) / width + width / 2, d2 = d1 - width;
    double want =
        (spot[i] * std::erfc(-d1 / std::sqrt(2.0)) - owed * std::erfc(-d2 / std::sqrt(2.0))) / 2;
    ok = within(fetch(d_call + i), want, 5e-3) &&
         within(fetch(d_put + i), want - spot[i] + owed, 5e-3);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_spot);
  cudaFree(d_strike);
  cudaFree(d_years);
  cudaFree(d_call);
  cudaFree(d_put);
  return ok ? 0 : 1;
}
