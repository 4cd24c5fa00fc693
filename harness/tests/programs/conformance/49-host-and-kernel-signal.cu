// A kernel and the host wait for one another through flags in pinned memory.
#include <cuda/atomic>

#include "../support.h"

using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;

__global__ void wait_for_host(volatile int* flag) {
  while (*flag == 0) {}
}

__global__ void produce(int* flag, int* value) {
  *value = 7;
  Flag(*flag).store(1, cuda::memory_order_release);
}

__global__ void echo(int* turn, int* value, int rounds) {
  for (int round = 0; round < rounds; round++) {
    while (Flag(*turn).load(cuda::memory_order_acquire) != 2 * round + 1) {}
    *value *= 2;
    Flag(*turn).store(2 * round + 2, cuda::memory_order_release);
  }
}

int main() {
  int* cells;
  CK(cudaHostAlloc(&cells, 4 * sizeof(int), cudaHostAllocMapped));
  for (int i = 0; i < 4; i++) cells[i] = 0;

  wait_for_host<<<1, 1>>>(cells);
  printf("while it waits: %s\n", cudaGetErrorName(cudaStreamQuery(0)));
  *(volatile int*)cells = 1;
  CK(cudaDeviceSynchronize());
  printf("afterwards: %s\n", cudaGetErrorName(cudaStreamQuery(0)));

  produce<<<1, 1>>>(cells + 1, cells + 2);
  while (Flag(cells[1]).load(cuda::memory_order_acquire) == 0) {}
  printf("produced %d\n", cells[2]);
  CK(cudaDeviceSynchronize());

  const int rounds = 5;
  echo<<<1, 1>>>(cells + 3, cells + 2, rounds);
  for (int round = 0; round < rounds; round++) {
    cells[2] += 1;
    Flag(cells[3]).store(2 * round + 1, cuda::memory_order_release);
    while (Flag(cells[3]).load(cuda::memory_order_acquire) != 2 * round + 2) {}
  }
  printf("echoed %d\n", cells[2]);
  CK(cudaFreeHost(cells));
}
