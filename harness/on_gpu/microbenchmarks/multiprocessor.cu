// The rates of a multiprocessor's own units: its pipes, L1 and shared memory.
#include <mma.h>

#include "bench.h"

namespace {

struct MultiplyAdd {
  template <class T>
  __device__ T operator()(T value, T other) const {
    return value * other + other;
  }
};

struct Rotate {
  __device__ unsigned operator()(unsigned value, unsigned other) const {
    return __funnelshift_l(value, other, value);
  }
};

struct Exponential {
  __device__ float operator()(float value, float /*other*/) const { return exponential(value); }
};

constexpr int kStepsInATurn = 16 * kChains;

template <class T, class Operation>
__global__ void compute(int turns, T other, float* sink) {
  T values[kChains];
  for (int i = 0; i < kChains; ++i) values[i] = static_cast<T>(threadIdx.x + i);
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int step = 0; step < kStepsInATurn; ++step)
      values[step % kChains] = Operation()(values[step % kChains], other);
  }
  for (const T value : values) keep(static_cast<float>(value), sink);
}

template <class Operation, class T>
double lanes_per_cycle(const Bench& bench, T other) {
  return kStepsInATurn * kLanes / bench.cycles_a_warp_turn([&](int turns) {
    compute<T, Operation><<<bench.full_grid, kThreads>>>(turns, other, bench.sink);
  });
}

constexpr int kTile = 16;
constexpr int kTiles = 4;

template <int Tiles>
__global__ void multiply_tiles(const half* data, int turns, float* sink) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, kTile, kTile, kTile, half, row_major> a;
  fragment<matrix_b, kTile, kTile, kTile, half, col_major> b;
  fragment<accumulator, kTile, kTile, kTile, float> sums[Tiles];
  // From one address they would share registers, which the loop would then have to reorder.
  load_matrix_sync(a, data, kTile);
  load_matrix_sync(b, data + kTile * kTile, kTile);
  for (int i = 0; i < Tiles; ++i) fill_fragment(sums[i], static_cast<float>(i));
#pragma unroll 8
  for (int turn = 0; turn < turns; ++turn) {
    for (auto& sum : sums) mma_sync(sum, a, b, sum);
  }
  for (const auto& sum : sums) {
    for (const float value : sum.x) keep(value, sink);
  }
}

__global__ void read_shared(int turns, float* sink) {
  __shared__ volatile float words[kChains * kThreads];
  for (int i = 0; i < kChains; ++i) words[i * kThreads + threadIdx.x] = 0;
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    for (int i = 0; i < kChains; ++i) sum += words[i * kThreads + threadIdx.x];
  }
  keep(sum, sink);
}

// 33 words apart, a warp's lanes are in 32 lines and in 32 banks.
__global__ void read_a_line_each(const float* data, int turns, float* sink) {
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    for (int i = 0; i < kChains; ++i)
      sum += data[threadIdx.x % kLanes * 33 + (turn % 16 * kChains + i) * kLanes];
  }
  keep(sum, sink);
}

// The lanes share `cells` words between them.
__global__ void add_to_shared_floats(int turns, unsigned cells, float* sink) {
  __shared__ float sums[kThreads];
  sums[threadIdx.x] = 0;
  __syncthreads();
  for (int turn = 0; turn < turns; ++turn) atomicAdd(&sums[threadIdx.x % cells], 1.0f);
  __syncthreads();
  keep(sums[threadIdx.x], sink);
}

__global__ void meet(int turns) {
#pragma unroll 8
  for (int turn = 0; turn < turns; ++turn) __syncthreads();
}

void measure_pipes(const Bench& bench) {
  // An idle card lowers its clocks, and this brings them up.
  for (int round = 0; round < 8; ++round) lanes_per_cycle<Rotate>(bench, 12345U);
  print("fp32_lanes_per_cycle", lanes_per_cycle<MultiplyAdd>(bench, 0.5f));
  print("fp64_lanes_per_cycle", lanes_per_cycle<MultiplyAdd>(bench, 0.5));
  print("integer_lanes_per_cycle", lanes_per_cycle<Rotate>(bench, 12345U));
  print("special_lanes_per_cycle", lanes_per_cycle<Exponential>(bench, 0.0f));
  const double turn = bench.cycles_a_warp_turn([&](int turns) {
    multiply_tiles<kTiles><<<bench.full_grid, kThreads>>>(bench.as<half>(), turns, bench.sink);
  });
  print("tensor_flops_per_cycle", 2.0 * kTile * kTile * kTile * kTiles / turn);
  print("tensor_latency_cycles", bench.cycles_each(4096, [&](int turns) {
    multiply_tiles<1><<<1, kLanes>>>(bench.as<half>(), turns, bench.sink);
  }));
}

void measure_l1(const Bench& bench) {
  constexpr int kLoadsInATurn = kChains * kLanes;
  const double shared = bench.cycles_a_warp_turn(
      [&](int turns) { read_shared<<<bench.full_grid, kThreads>>>(turns, bench.sink); });
  print("l1_bytes_per_cycle", kLoadsInATurn * sizeof(float) / shared);
  const double lines = bench.cycles_a_warp_turn([&](int turns) {
    read_a_line_each<<<bench.full_grid, kThreads>>>(bench.as<float>(), turns, bench.sink);
  });
  print("l1_lines_per_cycle", kLoadsInATurn / lines);

  const auto atomic_passes = [&](unsigned cells) {
    const auto add = [&](int turns) {
      add_to_shared_floats<<<bench.full_grid, kThreads>>>(turns, cells, bench.sink);
    };
    return bench.cycles_a_warp_turn(add, 8) * kChains / shared;
  };
  const double alone = atomic_passes(kThreads);
  print("swap_loop_passes", alone);
  print("swap_retry_passes", (atomic_passes(1) - alone) / (kLanes - 1));
}

// A barrier takes a fixed time, and some more for each warp.
void measure_barriers(const Bench& bench) {
  const auto cycles = [&](int warps) {
    return bench.cycles_each(4096, [&](int turns) { meet<<<1, warps * kLanes>>>(turns); });
  };
  const double few = cycles(8);
  const double each_warp = (cycles(32) - few) / (32 - 8);
  print("barrier_cycles_per_warp", each_warp);
  print("barrier_latency_cycles", few - 8 * each_warp);
}

}  // namespace

void measure_multiprocessor(const Bench& bench) {
  measure_pipes(bench);
  measure_l1(bench);
  measure_barriers(bench);
}
