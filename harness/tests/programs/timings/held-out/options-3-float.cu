// Black-Scholes call and put prices of 2^23 options: single-precision library functions, one option
// a thread.
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int N = 1 << 23;
constexpr float RATE = 0.03f, VOL = 0.25f;
constexpr int THREADS = 256;

__device__ float normal(float x) { return 0.5f * erfcf(-0.70710678f * x); }

__device__ void price(float s, float k, float t, float& call, float& put) {
  float width = VOL * sqrtf(t), owed = k * expf(-RATE * t);
  float d1 = logf(s / owed) / width + 0.5f * width;
  float c = s * normal(d1) - owed * normal(d1 - width);
  call = c;
  put = c - s + owed;
}

__global__ void measured(const float* spot, const float* strike, const float* years, float* call,
                         float* put) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  price(spot[i], strike[i], years[i], call[i], put[i]);
}

static unsigned next_random() {
  static unsigned long long state = 77;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return unsigned(state >> 32);
}

static std::vector<float> random_floats(size_t n, float low, float high) {
  std::vector<float> values(n);
  for (float& v : values) v = low + (high - low) * (next_random() >> 8) / 16777216.0f;
  return values;
}

template <class T>
static T* to_device(const std::vector<T>& values) {
  T* p = nullptr;
  cudaMalloc(&p, values.size() * sizeof(T));
  cudaMemcpy(p, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

template <class T>
static T* device_zeros(size_t n) {
  T* p = nullptr;
  cudaMalloc(&p, n * sizeof(T));
  cudaMemset(p, 0, n * sizeof(T));
  return p;
}

template <class T>
static T fetch(const T* p) {
  T value{};
  cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static bool within(double got, double want, double tolerance) {
  return std::fabs(got - want) <= tolerance;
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
