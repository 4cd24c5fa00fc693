// Measures the constants of the timing model on this machine's GPU, and prints them as a card's
// file.
//
// Each kernel keeps one part of the card busy and the rest idle. A rate is its work over its time.
// A latency comes from a chain in which each load needs the one before (Wong and others,
// "Demystifying GPU microarchitecture through microbenchmarking", 2010). schema/speeds.h lists the
// constants.
#include <mma.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kThreads = 256;
constexpr int kChains = 8;  // independent ones in a thread, which hide one another's latency
constexpr size_t kMebibyte = 1 << 20;

// A result is hardly ever this, but it could be, and so the compiler must compute it.
__device__ void keep(float value, float* sink) {
  if (value == 1234567.0f) *sink = value;
}

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// MurmurHash3's finaliser.
__device__ unsigned scramble(unsigned bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return bits ^ bits >> 16;
}

__global__ void do_nothing() {}

__global__ void copy(const float4* from, float4* to) {
  to[thread_number()] = from[thread_number()];
}

// The grid goes round `count` elements as often as its size takes it. __ldcg passes L1 by.
__global__ void read_round(const float4* data, unsigned count, float* sink) {
  const unsigned first = blockIdx.x * blockDim.x * kChains % count + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < kChains; ++i) {
    const float4 four = __ldcg(&data[first + i * blockDim.x]);
    sum += four.x + four.y + four.z + four.w;
  }
  keep(sum, sink);
}

__global__ void read_at_random(const float* data, unsigned count, float* sink) {
  float sum = 0;
  for (int i = 0; i < kChains; ++i)
    sum += __ldcg(&data[__umulhi(scramble(thread_number() * kChains + i), count)]);
  keep(sum, sink);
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
      sum += data[threadIdx.x % 32 * 33 + (turn % 16 * kChains + i) * 32];
  }
  keep(sum, sink);
}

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
  __device__ float operator()(float value, float /*other*/) const {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
};

constexpr int kStepsInATurn = 16;

template <class T, class Operation>
__global__ void compute(int turns, T other, float* sink) {
  T values[kChains];
  for (int i = 0; i < kChains; ++i) values[i] = static_cast<T>(threadIdx.x + i);
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int step = 0; step < kStepsInATurn * kChains; ++step)
      values[step % kChains] = Operation()(values[step % kChains], other);
  }
  for (const T value : values) keep(static_cast<float>(value), sink);
}

constexpr int kTile = 16;
constexpr int kTiles = 4;

__global__ void multiply_tiles(const half* data, int turns, float* sink) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, kTile, kTile, kTile, half, row_major> a;
  fragment<matrix_b, kTile, kTile, kTile, half, col_major> b;
  fragment<accumulator, kTile, kTile, kTile, float> sums[kTiles];
  load_matrix_sync(a, data, kTile);
  load_matrix_sync(b, data, kTile);
  for (int i = 0; i < kTiles; ++i) fill_fragment(sums[i], static_cast<float>(i));
  for (int turn = 0; turn < turns; ++turn) {
    for (auto& sum : sums) mma_sync(sum, a, b, sum);
  }
  for (const auto& sum : sums) {
    for (const float value : sum.x) keep(value, sink);
  }
}

// One lane of each warp, so that there is nothing to combine. Warps take `sectors` sectors in turn.
template <class T>
__global__ void add_atomically(T* cells, unsigned sectors) {
  if (threadIdx.x % 32 == 0) atomicAdd(&cells[thread_number() / 32 % sectors * 8], T(1));
}

__global__ void link_chain(unsigned* chain, unsigned words, unsigned stride) {
  if (thread_number() < words) chain[thread_number()] = (thread_number() + stride) % words;
}

__global__ void follow_chain(const unsigned* chain, int steps, float* sink) {
  unsigned at = 0;
  for (int step = 0; step < steps; ++step) at = chain[at];
  keep(static_cast<float>(at), sink);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorString(error));
  std::exit(1);
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void print(const char* name, double value) { std::printf("%s = %.6g\n", name, value); }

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

template <class Work>
double nanoseconds(Work work) {
  return nanoseconds(work, [] {});
}

class Bench {
 public:
  Bench() {
    check(cudaMalloc(&memory_, 2 * kBytes));
    check(cudaMalloc(&sink_, sizeof(float)));
    check(cudaMemset(memory_, 0, 2 * kBytes));
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    cudaFree(memory_);
    cudaFree(sink_);
  }

  void describe() const {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, 0));
    std::printf("name = '%s'\n", card.name);
    print("architecture", card.major * 10 + card.minor);
    print("multiprocessors", multiprocessors_);
    print("threads_per_multiprocessor", card.maxThreadsPerMultiProcessor);
    print("blocks_per_multiprocessor", card.maxBlocksPerMultiProcessor);
    print("shared_bytes_per_multiprocessor", static_cast<double>(card.sharedMemPerMultiprocessor));
    print("clock_ghz", clock_);
    print("dram_peak_bytes_per_ns",
          2e-6 * attribute(cudaDevAttrMemoryClockRate) * card.memoryBusWidth / 8);
  }

  void measure_dram_and_l2() const {
    constexpr unsigned kFours = kBytes / sizeof(float4);
    const double dram =
        2.0 * kBytes / nanoseconds([&] {
          copy<<<kFours / kThreads, kThreads>>>(as<float4>(), as<float4>() + kFours);
        });
    print("dram_bytes_per_ns", dram);
    print("dram_visits_per_ns", random_reads(2 * kBytes));
    const size_t eighth =
        std::max<size_t>(attribute(cudaDevAttrL2CacheSize) / 8 / kRoundBytes, 1) * kRoundBytes;
    const double l2 = bytes_read_round(2 * eighth);
    print("l2_bytes_per_ns", l2);
    print("l2_requests_per_ns", random_reads(2 * eighth));
    size_t usable = 2 * eighth;
    while (usable < 8 * eighth && bytes_read_round(usable + eighth) > (l2 + dram) / 2)
      usable += eighth;
    print("l2_usable_mebibytes", static_cast<double>(usable) / kMebibyte);
  }

  void measure_multiprocessor() const {
    constexpr int kTurns = 256;
    const double loads = 1.0 * kTurns * kChains;
    print("l1_bytes_per_cycle", per_cycle(loads * sizeof(float), [&] {
            read_shared<<<full_grid_, kThreads>>>(kTurns, sink_);
          }));
    print("l1_lines_per_cycle", per_cycle(loads, [&] {
            read_a_line_each<<<full_grid_, kThreads>>>(as<float>(), kTurns, sink_);
          }));
    const double steps = loads * kStepsInATurn;
    print("fp32_lanes_per_cycle", per_cycle(steps, [&] {
            compute<float, MultiplyAdd><<<full_grid_, kThreads>>>(kTurns, 0.5f, sink_);
          }));
    print("fp64_lanes_per_cycle", per_cycle(steps, [&] {
            compute<double, MultiplyAdd><<<full_grid_, kThreads>>>(kTurns, 0.5, sink_);
          }));
    print("integer_lanes_per_cycle", per_cycle(steps, [&] {
            compute<unsigned, Rotate><<<full_grid_, kThreads>>>(kTurns, 12345U, sink_);
          }));
    print("special_lanes_per_cycle", per_cycle(steps, [&] {
            compute<float, Exponential><<<full_grid_, kThreads>>>(kTurns, 0.0f, sink_);
          }));
    print("tensor_flops_per_cycle",
          per_cycle(2.0 * kTile * kTile * kTile * kTiles * kTurns / 32,
                    [&] { multiply_tiles<<<full_grid_, kThreads>>>(as<half>(), kTurns, sink_); }));
  }

  void measure_atomics() const {
    constexpr unsigned kSectorBytes = 32;
    const double alone = atomic_time<unsigned>(1);
    print("atomic_ns", alone);
    print("float_atomic_ns", atomic_time<float>(1));
    // Once the cells lie in two pieces of L2, the queue goes twice as fast.
    unsigned sectors = 1;
    while (sectors < 1024 && atomic_time<unsigned>(2 * sectors) > 0.75 * alone) sectors *= 2;
    print("atomic_span_bytes", sectors * kSectorBytes);
  }

  void measure_latencies() const {
    constexpr size_t kStep = 8 * 1024;
    constexpr unsigned kLine = 32;  // words
    const double l1 = chain_cycles(kStep, kLine);
    const double l2 = chain_cycles(kMebibyte, kLine);
    print("l1_latency_cycles", l1);
    print("l2_latency_cycles", l2);
    print("dram_latency_cycles", chain_cycles(kBytes, 33 * kLine));
    size_t size = kStep;
    while (size < kMebibyte && chain_cycles(size + kStep, kLine) < (l1 + l2) / 2) size += kStep;
    print("l1_kibibytes", size / 1024.0);
  }

  void measure_launches() const {
    constexpr int kBlocks = 1 << 20;
    constexpr int kLaunches = 256;
    print("blocks_started_per_ns", kBlocks / nanoseconds([] { do_nothing<<<kBlocks, 32>>>(); }));
    // With all the shared memory, each block must wait for the one before it on its multiprocessor.
    constexpr int kInTurn = 1024;
    const int shared = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check(cudaFuncSetAttribute(do_nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    print("block_turnover_ns",
          nanoseconds([&] { do_nothing<<<kInTurn * multiprocessors_, 32, shared>>>(); }) / kInTurn);

    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    const auto launch_all = [&] {
      for (int i = 0; i < kLaunches; ++i) do_nothing<<<1, 32, 0, stream>>>();
    };
    // A long kernel goes first, so that the host has queued them all before the first one starts.
    const auto hold_up = [&] { follow_chain<<<1, 1, 0, stream>>>(as<unsigned>(), 300'000, sink_); };
    print("launch_ns", nanoseconds(launch_all, hold_up, stream) / kLaunches);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_all();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    const auto replay = [&] { check(cudaGraphLaunch(executable, stream)); };
    print("graph_launch_ns", nanoseconds(replay, hold_up, stream) / kLaunches);
    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
    check(cudaStreamDestroy(stream));
  }

  void measure_bus() const {
    constexpr size_t kSize = 64 * kMebibyte;
    const auto upload_speed = [&](const void* from) {
      return kSize /
             nanoseconds([&] { check(cudaMemcpy(memory_, from, kSize, cudaMemcpyHostToDevice)); });
    };
    const std::vector<char> pageable(kSize);
    char* pinned = nullptr;
    check(cudaMallocHost(&pinned, kSize));
    std::fill_n(pinned, kSize, 0);
    print("pinned_bytes_per_ns", upload_speed(pinned));
    print("pageable_bytes_per_ns", upload_speed(pageable.data()));
    check(cudaFreeHost(pinned));
  }

 private:
  static constexpr size_t kBytes = 512 * kMebibyte;  // several times any L2
  static constexpr size_t kRoundBytes = sizeof(float4) * kThreads * kChains;  // a block's

  template <class T>
  T* as() const {
    return static_cast<T*>(memory_);
  }

  double bytes_read_round(size_t bytes) const {
    constexpr unsigned kBlocks = 1 << 16;
    return kBlocks * kRoundBytes / nanoseconds([&] {
             read_round<<<kBlocks, kThreads>>>(as<float4>(), bytes / sizeof(float4), sink_);
           });
  }

  double random_reads(size_t bytes) const {
    constexpr unsigned kBlocks = 1 << 15;
    return 1.0 * kBlocks * kThreads * kChains / nanoseconds([&] {
             read_at_random<<<kBlocks, kThreads>>>(as<float>(), bytes / sizeof(float), sink_);
           });
  }

  // On one multiprocessor, for a launch of the full grid in which each thread does `amount`.
  template <class Work>
  double per_cycle(double amount, Work work) const {
    return amount * kThreads * full_grid_ / multiprocessors_ / (nanoseconds(work) * clock_);
  }

  template <class T>
  double atomic_time(unsigned sectors) const {
    constexpr int kBlocks = 1 << 16;
    return nanoseconds([&] { add_atomically<<<kBlocks, kThreads>>>(as<T>(), sectors); }) /
           (kBlocks * kThreads / 32);
  }

  // Twice the steps, less once the steps, leaves out the launch and the first round's misses.
  double chain_cycles(size_t bytes, unsigned stride) const {
    constexpr int kSteps = 16384;
    const unsigned words = bytes / sizeof(unsigned);
    link_chain<<<(words + kThreads - 1) / kThreads, kThreads>>>(as<unsigned>(), words, stride);
    const auto flush = [&] { check(cudaMemsetAsync(as<char>() + kBytes, 0, kBytes)); };
    const auto time = [&](int steps) {
      return nanoseconds([&] { follow_chain<<<1, 1>>>(as<unsigned>(), steps, sink_); }, flush);
    };
    return (time(2 * kSteps) - time(kSteps)) / kSteps * clock_;
  }

  void* memory_ = nullptr;
  float* sink_ = nullptr;
  int multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
  int full_grid_ = 48 * multiprocessors_;  // whole waves, with 4, 6 or 8 blocks on each
  double clock_ = attribute(cudaDevAttrClockRate) * 1e-6;
};

}  // namespace

int main() {
  const Bench bench;
  bench.describe();
  // Arithmetic goes first, as it also brings the card's clocks up.
  bench.measure_multiprocessor();
  bench.measure_dram_and_l2();
  bench.measure_atomics();
  bench.measure_latencies();
  bench.measure_launches();
  bench.measure_bus();
}
