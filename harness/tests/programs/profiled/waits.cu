// Two blocks wait for the first, through a library that also reads the clock as it waits.
#include <cuda/atomic>

__global__ void relay(int* flag) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(*flag);
  if (blockIdx.x == 0) turn.store(1);
  turn.wait(0);
}

int main() {
  int* flag;
  cudaMalloc(&flag, sizeof(int));
  cudaMemset(flag, 0, sizeof(int));
  relay<<<3, 32>>>(flag);
  return cudaDeviceSynchronize();
}
