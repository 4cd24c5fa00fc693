// The rates of what the multiprocessors share: L2 with its atomics, DRAM, and the bus to the host.
#include <cmath>

#include "bench.h"

namespace {

constexpr unsigned kFoursOfABlock = kThreads * kChains;
constexpr size_t kBytesOfABlock = sizeof(float4) * kFoursOfABlock;

// MurmurHash3's finaliser.
__device__ unsigned scramble(unsigned bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return bits ^ bits >> 16;
}

// The grid goes round `count` elements as often as its size takes it. __ldcg passes L1 by.
__global__ void read_round(const float4* data, unsigned count, float* sink) {
  const unsigned first = blockIdx.x * kFoursOfABlock % count + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < kChains; ++i) {
    const float4 four = __ldcg(&data[first + i * kThreads]);
    sum += four.x + four.y + four.z + four.w;
  }
  keep(sum, sink);
}

__global__ void write_round(float4* data, unsigned count) {
  const unsigned first = blockIdx.x * kFoursOfABlock % count + threadIdx.x;
  for (int i = 0; i < kChains; ++i) data[first + i * kThreads] = {1, 2, 3, 4};
}

__global__ void read_at_random(const float* data, unsigned count, float* sink) {
  float sum = 0;
  for (int i = 0; i < kChains; ++i)
    sum += __ldcg(&data[__umulhi(scramble(thread_number() * kChains + i), count)]);
  keep(sum, sink);
}

// These two are for a lone block, which has only its multiprocessor's link to L2.
constexpr unsigned kLoneThreads = 1024;
constexpr unsigned kLoneElements = 1 << 16;

__global__ void read_alone(const float4* data, int turns, unsigned stride, float* sink) {
  float sum = 0;
#pragma unroll 8
  for (int turn = 0; turn < turns; ++turn) {
    const float4 four = __ldcg(&data[(turn * kLoneThreads + threadIdx.x) * stride % kLoneElements]);
    sum += four.x + four.y + four.z + four.w;
  }
  keep(sum, sink);
}

__global__ void write_alone(float4* data, int turns) {
  for (int turn = 0; turn < turns; ++turn)
    data[(turn * kLoneThreads + threadIdx.x) % kLoneElements] = {1, 2, 3, 4};
}

// One lane of each warp, so that there is nothing to combine. Warps take `sectors` sectors in turn.
template <class T>
__global__ void add_atomically(T* cells, unsigned sectors) {
  if (threadIdx.x % kLanes == 0) atomicAdd(&cells[thread_number() / kLanes % sectors * 8], T(1));
}

constexpr unsigned kLoads = 8;

// Neighbouring blocks read the same lines at the same time, as those of a tiled product do. From
// Hopper on, a coalescer in front of L2 answers such requests together.
__global__ void read_together(const float4* data, unsigned count, int turns, float* sink) {
  constexpr unsigned kNeighbours = 16;
  const unsigned rounds = count / (kThreads * kLoads);
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    const unsigned round = (blockIdx.x / kNeighbours * 37 + turn) % rounds;
#pragma unroll
    for (unsigned i = 0; i < kLoads; ++i) {
      const float4 four = __ldcg(data + (round * kLoads + i) * kThreads + threadIdx.x);
      sum += four.x + four.y + four.z + four.w;
    }
  }
  keep(sum, sink);
}

double bytes_read_together(const Bench& bench, size_t bytes) {
  const int blocks = 4 * attribute(cudaDevAttrMultiProcessorCount);
  return 1.0 * kLoads * sizeof(float4) * kThreads * blocks / nanoseconds_each(64, [&](int turns) {
           read_together<<<blocks, kThreads>>>(bench.as<float4>(), bytes / sizeof(float4), turns,
                                               bench.sink);
         });
}

double bytes_read_round(const Bench& bench, size_t bytes) {
  return kBytesOfABlock / nanoseconds_each(1 << 15, [&](int blocks) {
           read_round<<<blocks, kThreads>>>(bench.as<float4>(), bytes / sizeof(float4), bench.sink);
         });
}

double random_reads(const Bench& bench, size_t bytes) {
  return kThreads * kChains / nanoseconds_each(1 << 14, [&](int blocks) {
           read_at_random<<<blocks, kThreads>>>(bench.as<float>(), bytes / sizeof(float),
                                                bench.sink);
         });
}

void measure_dram_and_l2(const Bench& bench) {
  constexpr unsigned kFours = kHalfBuffer / sizeof(float4);
  const double dram =
      2 * sizeof(float4) * kThreads / nanoseconds_each(kFours / kThreads / 2, [&](int blocks) {
        copy<<<blocks, kThreads>>>(bench.as<float4>(), bench.as<float4>() + kFours);
      });
  print("dram_bytes_per_ns", dram);
  print("dram_visits_per_ns", random_reads(bench, 2 * kHalfBuffer));

  const size_t eighth =
      std::max<size_t>(attribute(cudaDevAttrL2CacheSize) / 8 / kBytesOfABlock, 1) * kBytesOfABlock;
  const double l2 = bytes_read_round(bench, 2 * eighth);
  print("l2_bytes_per_ns", l2);
  print("l2_shared_bytes_per_ns", std::max(l2, bytes_read_together(bench, 2 * eighth)));
  print("l2_store_bytes_per_ns", kBytesOfABlock / nanoseconds_each(1 << 15, [&](int blocks) {
                                   write_round<<<blocks, kThreads>>>(bench.as<float4>(),
                                                                     2 * eighth / sizeof(float4));
                                 }));
  print("l2_requests_per_ns", random_reads(bench, 2 * eighth));
  size_t usable = 2 * eighth;
  while (usable < 8 * eighth && bytes_read_round(bench, usable + eighth) > (l2 + dram) / 2)
    usable += eighth;
  print("l2_usable_mebibytes", static_cast<double>(usable) / kMebibyte);
}

void measure_link(const Bench& bench) {
  constexpr int kTurns = 256;
  constexpr unsigned kFoursInALine = 8;
  const auto cycles_to_read = [&](unsigned stride) {
    return bench.cycles_each(kTurns, [&](int turns) {
      read_alone<<<1, kLoneThreads>>>(bench.as<float4>(), turns, stride, bench.sink);
    });
  };
  const double cycles_to_write = bench.cycles_each(
      kTurns, [&](int turns) { write_alone<<<1, kLoneThreads>>>(bench.as<float4>(), turns); });
  print("link_bytes_per_cycle", kLoneThreads * sizeof(float4) / cycles_to_read(1));
  print("link_store_bytes_per_cycle", kLoneThreads * sizeof(float4) / cycles_to_write);
  print("link_requests_per_cycle", kLoneThreads / cycles_to_read(kFoursInALine));
}

template <class T>
double atomic_time(const Bench& bench, unsigned sectors) {
  const auto add = [&](int blocks) {
    add_atomically<<<blocks, kThreads>>>(bench.as<T>(), sectors);
  };
  return nanoseconds_each(1 << 15, add) / (kThreads / kLanes);
}

void measure_atomics(const Bench& bench) {
  constexpr unsigned kSectorBytes = 32;
  const double alone = atomic_time<unsigned>(bench, 1);
  print("atomic_ns", alone);
  print("float_atomic_ns", atomic_time<float>(bench, 1));
  // Cells that lie in n pieces of L2 have n queues. Addresses are hashed, so it takes several
  // pieces to tell their size.
  constexpr unsigned kSectors = 128;
  const double pieces = alone / atomic_time<unsigned>(bench, kSectors);
  print("atomic_span_bytes", std::exp2(std::round(std::log2(kSectors * kSectorBytes / pieces))));
}

void measure_bus(const Bench& bench) {
  constexpr int kSize = 32 * kMebibyte;
  const auto upload_speed = [&](const void* from) {
    return 1 / nanoseconds_each(kSize, [&](int bytes) {
             check(cudaMemcpy(bench.buffer, from, bytes, cudaMemcpyHostToDevice));
           });
  };
  const std::vector<char> pageable(2 * kSize);
  char* pinned = nullptr;
  check(cudaMallocHost(&pinned, 2 * kSize));
  std::fill_n(pinned, 2 * kSize, 0);
  print("pinned_bytes_per_ns", upload_speed(pinned));
  print("pageable_bytes_per_ns", upload_speed(pageable.data()));
  check(cudaFreeHost(pinned));
}

}  // namespace

void measure_memory(const Bench& bench) {
  measure_dram_and_l2(bench);
  measure_link(bench);
  measure_atomics(bench);
  measure_bus(bench);
}
