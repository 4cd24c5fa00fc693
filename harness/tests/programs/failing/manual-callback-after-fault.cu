// Manual (cudaStreamAddCallback): run exactly once, and after a device error with that error; so
// calls=1 status=cudaErrorLaunchFailure.
#include <cstdio>
#define N(x) cudaGetErrorName(x)
#define LONG (__CUDA_ARCH_LIST__ == 800 ? 0 : 100)  // a delay, which only a GPU needs

__global__ void fail() {
  long long t = clock64();
  while (clock64() - t < 2000000 * (long long)LONG) {
  }
  __trap();
}

int calls = 0;
cudaError_t got = cudaSuccess;

void CUDART_CB cb(cudaStream_t, cudaError_t e, void*) {
  ++calls;
  got = e;
}

#include <unistd.h>

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  fail<<<1, 1, 0, s>>>();
  printf("add %s\n", N(cudaStreamAddCallback(s, cb, nullptr, 0)));
  cudaDeviceSynchronize();
  usleep(300000);
  printf("calls=%d status=%s\n", calls, N(got));
}
