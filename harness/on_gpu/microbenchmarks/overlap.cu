// How far two costs hide behind each other. Work that takes a for one reason, and b for another, is
// timed with both. The result is the p with which (a^p + b^p)^(1/p) comes nearest: 1 if they simply
// add up, and large if only the greater counts.
#include <cmath>

#include "bench.h"

namespace {

struct Trial {
  double first;
  double second;
  double both;
};

double best_exponent(const std::vector<Trial>& trials) {
  const auto error = [&](double p) {
    double squares = 0;
    for (const auto& [first, second, both] : trials)
      squares +=
          std::pow(std::log(std::pow(first, p) + std::pow(second, p)) / p - std::log(both), 2);
    return squares;
  };
  double best = 1;
  for (int tenths = 10; tenths <= 80; ++tenths) {
    if (error(tenths / 10.0) < error(best)) best = tenths / 10.0;
  }
  return best;
}

template <class T>
double time_of_a_block(const Bench& bench, int shared_bytes) {
  return nanoseconds_each(kHalfBuffer / sizeof(float4) / kThreads / 2, [&](int blocks) {
    copy<<<blocks, kThreads, shared_bytes>>>(bench.as<T>(),
                                             bench.as<T>() + kHalfBuffer / sizeof(T));
  });
}

// A copy with few blocks on each multiprocessor is short of both warps and bandwidth. One of
// single bytes waits as long, and asks next to nothing of DRAM.
std::vector<Trial> waiting_trials(const Bench& bench) {
  const double waiting = time_of_a_block<char>(bench, shared_bytes_to_fit(1, copy<char>));
  const double moving = time_of_a_block<float4>(bench, 0);
  std::vector<Trial> trials;
  for (const int blocks : {1, 2, 3, 4}) {
    trials.push_back({waiting / blocks, moving,
                      time_of_a_block<float4>(bench, shared_bytes_to_fit(blocks, copy<float4>))});
  }
  return trials;
}

enum class Other { kNothing, kExponential, kSharedWord, kSharedFour };

// One instruction for another unit, and then some multiply-adds, over and over.
template <Other kOther, int kMultiplyAdds>
__global__ void mix(int turns, float factor, float* sink) {
  __shared__ float4 fours[kThreads + kChains];
  fours[threadIdx.x] = {};
  if (threadIdx.x < kChains) fours[kThreads + threadIdx.x] = {};
  __syncthreads();
  const auto base = static_cast<unsigned>(__cvta_generic_to_shared(fours));
  float4 others[kChains] = {};
  float sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = others[i].x = static_cast<float>(threadIdx.x + i);
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < kChains; ++i) {
      float4& other = others[i];
      if (kOther == Other::kExponential) other.x = exponential(other.x);
      if (kOther == Other::kSharedWord) {
        asm volatile("ld.volatile.shared.f32 %0, [%1];"
                     : "=f"(other.x)
                     : "r"(base + 4 * (threadIdx.x + i)));
      }
      if (kOther == Other::kSharedFour) {
        asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                     : "=f"(other.x), "=f"(other.y), "=f"(other.z), "=f"(other.w)
                     : "r"(base + 16 * (threadIdx.x + i)));
      }
      for (int step = i * kMultiplyAdds; step < (i + 1) * kMultiplyAdds; ++step)
        sums[step % kChains] = sums[step % kChains] * factor + other.x;
    }
  }
  for (int i = 0; i < kChains; ++i) keep(sums[i] + others[i].x, sink);
}

template <Other kOther, int kMultiplyAdds>
double mix_cycles(const Bench& bench) {
  return bench.cycles_a_warp_turn([&](int turns) {
    mix<kOther, kMultiplyAdds><<<bench.full_grid, kThreads>>>(turns, 0.5f, bench.sink);
  });
}

// As many instructions that are all multiply-adds, the other unit nearly alone, and the mixture.
template <Other kOther, int kInstructions>
Trial unit_trial(const Bench& bench) {
  return {mix_cycles<Other::kNothing, kInstructions>(bench), mix_cycles<kOther, 1>(bench),
          mix_cycles<kOther, kInstructions - 1>(bench)};
}

}  // namespace

void measure_overlap(const Bench& bench) {
  print("waiting_exponent", best_exponent(waiting_trials(bench)));
  // Each length keeps the schedulers about as busy as the other unit.
  print("unit_exponent", best_exponent({unit_trial<Other::kSharedWord, 4>(bench),
                                        unit_trial<Other::kExponential, 8>(bench),
                                        unit_trial<Other::kSharedFour, 16>(bench)}));
}
