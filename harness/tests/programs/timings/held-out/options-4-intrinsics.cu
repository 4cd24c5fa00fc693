// Black-Scholes call and put prices of 2^23 options: fast intrinsics, a polynomial for the normal
// integral, and four options a thread.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 23;
constexpr float RATE = 0.03f, VOL = 0.25f;
constexpr int THREADS = 256;

// Abramowitz and Stegun's formula 26.2.16, good to about 1e-5.
__device__ float normal(float x) {
  float u = __fdividef(1, 1 + 0.33267f * fabsf(x));
  float poly = u * (0.4361836f + u * (-0.1201676f + u * 0.9372980f));
  float tail = 0.39894228f * __expf(-0.5f * x * x) * poly;
  return x > 0 ? 1 - tail : tail;
}

__device__ void price(float s, float k, float t, float& call, float& put) {
  float inv = rsqrtf(t), width = VOL * t * inv, owed = k * __expf(-RATE * t);
  float d1 = __logf(__fdividef(s, owed)) * inv * (1 / VOL) + 0.5f * width;
  call = s * normal(d1) - owed * normal(d1 - width);
  put = call - s + owed;
}

__global__ void measured(const float4* spot, const float4* strike, const float4* years,
                         float4* call, float4* put) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  float4 s = spot[i], k = strike[i], t = years[i], c, p;
  price(s.x, k.x, t.x, c.x, p.x);
  price(s.y, k.y, t.y, c.y, p.y);
  price(s.z, k.z, t.z, c.z, p.z);
  price(s.w, k.w, t.w, c.w, p.w);
  call[i] = c;
  put[i] = p;
}

int main() {
  auto spot = random_floats(N, 20, 80), strike = random_floats(N, 20, 80);
  auto years = random_floats(N, 0.25f, 4);
  float *d_spot = to_device(spot), *d_strike = to_device(strike), *d_years = to_device(years);
  float *d_call = device_zeros<float>(N), *d_put = device_zeros<float>(N);

  measured<<<N / 4 / THREADS, THREADS>>>((const float4*)d_spot, (const float4*)d_strike,
                                         (const float4*)d_years, (float4*)d_call, (float4*)d_put);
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
