// Two host threads meet through an atomic_flag, which the compiler always inlines, out of any hook's sight.
#include <atomic>
#include <thread>

#include "checks.h"

__global__ void increment(int* count) { ++*count; }

int main() {
  int* count;
  cudaMallocManaged(&count, sizeof *count);
  *count = 0;
  std::atomic_flag is_busy = ATOMIC_FLAG_INIT;
  is_busy.test_and_set();
  std::thread other([&] {
    increment<<<1, 1>>>(count);
    cudaDeviceSynchronize();
    is_busy.clear();
  });
  while (is_busy.test_and_set()) {}
  EXPECT(*count == 1);
  other.join();
  cudaFree(count);
  return finish();
}
