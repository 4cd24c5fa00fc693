// The host waits for a flag that the last block of a long kernel sets, and makes no call meanwhile.
#include <cstdio>

__global__ void work(float* values, unsigned* ended, volatile int* flag) {
  float value = threadIdx.x;
  for (int i = 0; i < 20000; ++i) value = value * 0.5f + 1;
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
  if (threadIdx.x == 0 && atomicAdd(ended, 1) == gridDim.x - 1) *flag = 1;
}

int main() {
  constexpr int kBlocks = 1 << 14, kThreads = 256;
  float* values;
  unsigned* ended;
  int* flag;
  cudaMalloc(&values, kBlocks * kThreads * sizeof(float));
  cudaMalloc(&ended, sizeof *ended);
  cudaMemset(ended, 0, sizeof *ended);
  cudaMallocHost(&flag, 1024 * sizeof *flag);
  *flag = 0;
  work<<<kBlocks, kThreads>>>(values, ended, flag);
  while (*static_cast<volatile int*>(flag) == 0) {
  }
  std::puts("done");
}
