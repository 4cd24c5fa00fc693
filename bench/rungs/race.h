// What the drivers of bench/ladder share: inputs, and the timing of a reference beside a library.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(EXIT_FAILURE);
}

// Varied numbers: a card multiplies zeros faster, as they draw less power.
template <class T>
__global__ void fill(T* values, size_t count, unsigned seed, float low, float high) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  unsigned bits = (static_cast<unsigned>(i) + seed) * 2654435761U;
  bits = (bits ^ bits >> 15U) * 2246822519U;
  bits ^= bits >> 13U;
  if (i < count) values[i] = static_cast<T>(low + (high - low) * (bits / 4294967296.0f));
}

template <class T>
T* random_array(size_t count, float low = -1, float high = 1) {
  static unsigned seed = 0;
  T* values = nullptr;
  require(cudaMalloc(&values, count * sizeof(T)) == cudaSuccess, "cudaMalloc");
  fill<<<(count + 255) / 256, 256>>>(values, count, seed += 0x12345678, low, high);
  return values;
}

template <class T>
std::vector<T> fetched(const T* values, size_t count) {
  std::vector<T> copy(count);
  require(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDefault) == cudaSuccess,
          "the GPU's work");
  return copy;
}

// One call's time in a batch of ten, after one that warms up.
template <class Call>
double batch_seconds(Call call) {
  constexpr int kCalls = 10;
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  call();
  cudaEventRecord(start);
  for (int i = 0; i < kCalls; ++i) call();
  cudaEventRecord(stop);
  require(cudaEventSynchronize(stop) == cudaSuccess, "the GPU's work");
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds / 1e3 / kCalls;
}

// Prints each one's median time. They take turns, so that both meet the same heat and clocks.
template <class Reference, class Library>
void race(Reference reference, Library library) {
  constexpr int kBatches = 9;
  std::vector<double> times[2];
  for (int batch = 0; batch < kBatches; ++batch) {
    times[0].push_back(batch_seconds(reference));
    times[1].push_back(batch_seconds(library));
  }
  for (auto& side : times) std::sort(side.begin(), side.end());
  std::printf("reference %g\nlibrary %g\n", times[0][kBatches / 2], times[1][kBatches / 2]);
}
