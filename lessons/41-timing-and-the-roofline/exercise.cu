// Lesson 41: timing and the roofline
//
// A ledger has n entries. Add them up as fast as the GPU's memory allows, work out how fast that
// is, and measure how near you come.

#include <algorithm>
#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

// The least time, in seconds, that a job of `bytes` and `flops` can take on a card with these
// peaks.
double roofline_seconds(double bytes, double flops, double bytes_per_second,
                        double flops_per_second) {
  // TODO: Work it out.
  return BLANK;
}

constexpr int kBlockSize = 512;

// The whole block calls this, once. Thread 0 gets the sum of all the threads' values.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[kBlockSize / 32];
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(0xffffffff, value, gap);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < kBlockSize / 32; ++warp) value += warp_sums[warp];
  }
  return value;
}

// Adds all n entries to *total, with a grid of any size.
__global__ void add_entries(const float* __restrict__ entries, int n, float* total) {
  // TODO: Write the kernel.
  BLANK;
}

// Queues the work that sets *total to the sum. Both pointers are from cudaMalloc, and n >= 1.
void sum_ledger(const float* entries, int n, float* total) {
  int device = 0;
  int sms = 0;
  int blocks_per_sm = 0;
  CHECK(cudaGetDevice(&device));
  CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, add_entries, kBlockSize, 0));

  // TODO: Choose the grid: enough blocks to fill the card, and none that has nothing to add.
  const int blocks = BLANK;

  CHECK(cudaMemsetAsync(total, 0, sizeof(float)));
  add_entries<<<blocks, kBlockSize>>>(entries, n, total);
  CHECK(cudaGetLastError());
}

// Returns how many milliseconds the GPU takes over `repeats` calls of sum_ledger, in all.
float time_sums(const float* entries, int n, float* total, int repeats) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  float milliseconds = 0.0f;

  // TODO: Make the measurement.
  BLANK;

  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  return milliseconds;
}
