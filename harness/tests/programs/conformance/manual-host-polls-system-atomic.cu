// Manual (libcu++ memory model): a system-scope release store in a kernel synchronizes with the
// host acquire load; so seen=7, no race.
#include <cstdio>
#include <cuda/atomic>
using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;

__global__ void produce(int* h) {
  h[1] = 7;
  Flag(h[0]).store(1, cuda::memory_order_release);
}

int main() {
  int* h;
  cudaMallocHost(&h, 8);
  h[0] = h[1] = 0;
  produce<<<1, 1>>>(h);
  while (Flag(h[0]).load(cuda::memory_order_acquire) == 0) {
  }
  printf("seen=%d\n", h[1]);
  cudaFreeHost(h);
}
