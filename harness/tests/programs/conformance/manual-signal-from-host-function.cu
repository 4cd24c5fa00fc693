// Manual (cudaLaunchHostFunc): a signal from a host function is a valid way to wait for its stream;
// so seen=7, no race.
#include <cstdio>
#define LONG (__CUDA_ARCH_LIST__ == 800 ? 0 : 100)  // a delay, which only a GPU needs

__global__ void slow(int* p, int v) {
  long long t = clock64();
  while (clock64() - t < 2000000 * (long long)LONG) {
  }
  *p = v;
}

#include <atomic>
std::atomic<bool> done{false};

void CUDART_CB signal_done(void*) { done = true; }

int main() {
  int* m;
  cudaMallocManaged(&m, 4);
  *m = 0;
  cudaStream_t s;
  cudaStreamCreate(&s);
  slow<<<1, 1, 0, s>>>(m, 7);
  cudaLaunchHostFunc(s, signal_done, nullptr);
  while (!done) {
  }
  printf("seen=%d\n", *m);
  cudaFree(m);
}
