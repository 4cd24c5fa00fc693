// Each latency comes from a chain in which every step needs the one before (Wong and others,
// "Demystifying GPU microarchitecture through microbenchmarking", 2010).
#include "bench.h"

namespace {

__global__ void link_chain(unsigned* chain, unsigned words, unsigned stride) {
  if (thread_number() < words) chain[thread_number()] = (thread_number() + stride) % words;
}

__global__ void follow_chain(const unsigned* chain, int steps, float* sink) {
  unsigned at = 0;
  for (int step = 0; step < steps; ++step) at = chain[at];
  keep(static_cast<float>(at), sink);
}

double load_cycles(const Bench& bench, size_t bytes, unsigned stride) {
  const unsigned words = bytes / sizeof(unsigned);
  link_chain<<<(words + kThreads - 1) / kThreads, kThreads>>>(bench.as<unsigned>(), words, stride);
  const auto follow = [&](int steps) {
    follow_chain<<<1, 1>>>(bench.as<unsigned>(), steps, bench.sink);
  };
  const auto flush = [&] {
    check(cudaMemsetAsync(bench.as<char>() + kHalfBuffer, 0, kHalfBuffer));
  };
  return nanoseconds_each(16384, follow, flush) * bench.clock;
}

void measure_loads(const Bench& bench) {
  constexpr size_t kStep = 8 * 1024;
  constexpr unsigned kLine = 32;  // words
  const double l1 = load_cycles(bench, kStep, kLine);
  const double l2 = load_cycles(bench, kMebibyte, kLine);
  print("l1_latency_cycles", l1);
  print("l2_latency_cycles", l2);
  print("dram_latency_cycles", load_cycles(bench, kHalfBuffer, 33 * kLine));
  size_t size = kStep;
  while (size < kMebibyte && load_cycles(bench, size + kStep, kLine) < (l1 + l2) / 2) size += kStep;
  print("l1_kibibytes", size / 1024.0);
}

enum class Step { kMultiplyAdd, kExponential, kDivision, kShuffle, kSharedLoad };

template <Step kStep, int kInATurn>
__global__ void repeat(int turns, float other, float* sink) {
  __shared__ unsigned zeros[kLanes];
  zeros[threadIdx.x] = other < 0 ? 1 : 0;
  __syncthreads();
  float value = other + static_cast<float>(threadIdx.x);
  unsigned index = threadIdx.x;
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < kInATurn; ++i) {
      if (kStep == Step::kMultiplyAdd) value = value * other + other;
      if (kStep == Step::kExponential) value = exponential(value);
      if (kStep == Step::kDivision) value = other / value;
      if (kStep == Step::kShuffle) value = __shfl_xor_sync(~0U, value, 1);
      if (kStep == Step::kSharedLoad) index = zeros[index];
    }
  }
  keep(value + static_cast<float>(index), sink);
}

template <Step kStep, int kInATurn = 64>
double step_cycles(const Bench& bench) {
  const auto work = [&](int turns) {
    repeat<kStep, kInATurn><<<1, kLanes>>>(turns, 0.5f, bench.sink);
  };
  return bench.cycles_each(32768 / kInATurn, work) / kInATurn;
}

}  // namespace

void measure_latencies(const Bench& bench) {
  measure_loads(bench);
  print("shared_latency_cycles", step_cycles<Step::kSharedLoad>(bench));
  print("special_latency_cycles", step_cycles<Step::kExponential>(bench));
  print("division_latency_cycles", step_cycles<Step::kDivision>(bench));
  print("shuffle_latency_cycles", step_cycles<Step::kShuffle>(bench));
  // A loop's turn is a count, a comparison and the branch, each waiting for the one before.
  const double arithmetic = step_cycles<Step::kMultiplyAdd>(bench);
  print("branch_latency_cycles", step_cycles<Step::kMultiplyAdd, 1>(bench) - 2 * arithmetic);
}
