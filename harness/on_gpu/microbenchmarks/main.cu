// Runs every microbenchmark, and prints the results as a card's file.
#include "bench.h"

namespace {

void describe(const Bench& bench) {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  std::printf("name = '%s'\n", card.name);
  print("architecture", card.major * 10 + card.minor);
  print("multiprocessors", bench.multiprocessors);
  print("threads_per_multiprocessor", card.maxThreadsPerMultiProcessor);
  print("blocks_per_multiprocessor", card.maxBlocksPerMultiProcessor);
  print("shared_bytes_per_multiprocessor", static_cast<double>(card.sharedMemPerMultiprocessor));
  print("clock_ghz", bench.clock);
  print("dram_peak_bytes_per_ns",
        2e-6 * attribute(cudaDevAttrMemoryClockRate) * card.memoryBusWidth / 8);
}

}  // namespace

int main() {
  Bench bench;
  check(cudaMalloc(&bench.buffer, 2 * kHalfBuffer));
  check(cudaMalloc(&bench.sink, sizeof(float)));
  check(cudaMemset(bench.buffer, 0, 2 * kHalfBuffer));
  describe(bench);
  measure_multiprocessor(bench);
  measure_memory(bench);
  measure_latencies(bench);
  measure_overlap(bench);
  measure_launches(bench);
  check(cudaFree(bench.buffer));
  check(cudaFree(bench.sink));
}
