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
constexpr int kBatch = 1;

// A block prices this many neighbouring orders.
constexpr int kOrdersPerBlock = kBlockSize * kBatch;

__global__ void price_batches(const int* items, const float* quantities, const float* prices,
                              float* costs, int n) {
  // TODO: Price this thread's orders, with two waits for memory in all.
  BLANK;
}

// All four arrays are from cudaMalloc, and n >= 1.
void price_orders(const int* items, const float* quantities, const float* prices, float* costs,
                  int n) {
  const int blocks = (n + kOrdersPerBlock - 1) / kOrdersPerBlock;
  price_batches<<<blocks, kBlockSize>>>(items, quantities, prices, costs, n);
  CHECK(cudaGetLastError());
}
