// What the microbenchmarks share: the card, a large buffer, and a way to time work.
//
// They measure the constants of schema/speeds.h on this machine's GPU. Each kernel keeps one part
// of the card busy and the rest idle, so a rate is its work over its time.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kThreads = 256;
constexpr int kLanes = 32;
constexpr int kChains = 8;  // independent ones in a thread, which hide one another's latency
constexpr size_t kMebibyte = 1 << 20;
constexpr size_t kHalfBuffer = 512 * kMebibyte;  // several times any L2

// A result is hardly ever this, but it could be, and so the compiler must compute it.
inline __device__ void keep(float value, float* sink) {
  if (value == 1234567.0f) *sink = value;
}

inline __device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

inline __device__ float exponential(float value) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

template <class T>
static __global__ void copy(const T* from, T* to) {
  to[thread_number()] = from[thread_number()];
}

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorString(error));
  std::exit(1);
}

inline int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

// A line of the card's file.
inline void print(const char* name, double value) { std::printf("%s = %.6g\n", name, value); }

// The median of several runs of `work`, each after `prepare`, which is not timed.
template <class Work, class Prepare>
double nanoseconds(Work work, Prepare prepare, cudaStream_t stream = nullptr) {
  constexpr int kRuns = 7;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> milliseconds(kRuns);
  for (float& taken : milliseconds) {
    prepare();
    check(cudaEventRecord(start, stream));
    work();
    check(cudaEventRecord(stop, stream));
    check(cudaEventSynchronize(stop));
    check(cudaGetLastError());
    check(cudaEventElapsedTime(&taken, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::sort(milliseconds.begin(), milliseconds.end());
  return milliseconds[kRuns / 2] * 1e6;
}

// What `work(amount)` takes for each unit of its amount. Twice the amount, less once the amount,
// leaves out the launch and the first misses.
template <class Work, class Prepare>
double nanoseconds_each(int amount, Work work, Prepare prepare) {
  const double once = nanoseconds([&] { work(amount); }, prepare);
  return (nanoseconds([&] { work(2 * amount); }, prepare) - once) / amount;
}

template <class Work>
double nanoseconds_each(int amount, Work work) {
  return nanoseconds_each(amount, work, [] {});
}

// The dynamic shared memory with which only `blocks` of this kernel fit on a multiprocessor.
template <class Kernel>
int shared_bytes_to_fit(int blocks, Kernel kernel) {
  const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / blocks -
                    attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return bytes;
}

struct Bench {
  template <class T>
  T* as() const {
    return static_cast<T*>(buffer);
  }

  template <class Work>
  double cycles_each(int amount, Work work) const {
    return nanoseconds_each(amount, work) * clock;
  }

  // A multiprocessor's cycles for each turn of each warp, where `work(turns)` launches a full grid.
  template <class Work>
  double cycles_a_warp_turn(Work work, int turns = 128) const {
    return cycles_each(turns, work) / (full_grid / multiprocessors * kThreads / kLanes);
  }

  void* buffer = nullptr;  // two halves of kHalfBuffer bytes
  float* sink = nullptr;
  int multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
  int full_grid = 48 * multiprocessors;  // whole waves, with 4, 6 or 8 blocks on each
  double clock = attribute(cudaDevAttrClockRate) * 1e-6;
};

// Each is in the file of its name.
void measure_multiprocessor(const Bench& bench);
void measure_memory(const Bench& bench);
void measure_latencies(const Bench& bench);
void measure_overlap(const Bench& bench);
void measure_launches(const Bench& bench);
