// Lesson 42: latency, and reading machine code
//
// A shop has n orders, each for some quantity of one item. Work out what each order costs:
//
//   costs[i] = quantities[i] * prices[items[i]]
//
// The price cannot be fetched until the item has arrived, so an order takes two trips to memory.

#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

constexpr int kBlockSize = 256;

// TODO: Choose how many orders a thread has on the way at once.
constexpr int kBatch = 8;

// A block prices this many neighbouring orders.
constexpr int kOrdersPerBlock = kBlockSize * kBatch;

__global__ void price_batches(const int* items, const float* quantities, const float* prices,
                              float* costs, int n) {
  // TODO: Price this thread's orders, with two waits for memory in all.
  const int first = blockIdx.x * kOrdersPerBlock + threadIdx.x;
  int item[kBatch];
  float quantity[kBatch];
#pragma unroll
  for (int b = 0; b < kBatch; ++b) {
    // Past the end, fetch the last order again. That needs no branch, and is never stored.
    const int order = min(first + b * kBlockSize, n - 1);
    item[b] = items[order];
    quantity[b] = quantities[order];
  }

  float price[kBatch];
#pragma unroll
  for (int b = 0; b < kBatch; ++b) price[b] = prices[item[b]];

#pragma unroll
  for (int b = 0; b < kBatch; ++b) {
    const int order = first + b * kBlockSize;
    if (order < n) costs[order] = quantity[b] * price[b];
  }
}

// All four arrays are from cudaMalloc, and n >= 1.
void price_orders(const int* items, const float* quantities, const float* prices, float* costs,
                  int n) {
  const int blocks = (n + kOrdersPerBlock - 1) / kOrdersPerBlock;
  price_batches<<<blocks, kBlockSize>>>(items, quantities, prices, costs, n);
  CHECK(cudaGetLastError());
}
