// What these programs' hosts share: inputs, copies and spot checks.
#pragma once

#include <cmath>
#include <vector>

inline unsigned next_random() {
  static unsigned long long state = 77;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return unsigned(state >> 32);
}

inline std::vector<float> random_floats(size_t n, float low, float high) {
  std::vector<float> values(n);
  for (float& v : values) v = low + (high - low) * (next_random() >> 8) / 16777216.0f;
  return values;
}

template <class T>
T* to_device(const std::vector<T>& values) {
  T* p = nullptr;
  cudaMalloc(&p, values.size() * sizeof(T));
  cudaMemcpy(p, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

template <class T>
T* device_zeros(size_t n) {
  T* p = nullptr;
  cudaMalloc(&p, n * sizeof(T));
  cudaMemset(p, 0, n * sizeof(T));
  return p;
}

template <class T>
T fetch(const T* p) {
  T value{};
  cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

inline bool within(double got, double want, double tolerance) {
  return std::fabs(got - want) <= tolerance;
}
