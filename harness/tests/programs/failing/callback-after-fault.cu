// After a kernel's fault, a stream's callback is still called, once, and is given the error.
#include <unistd.h>

#include <atomic>
#include <cstdio>

// The delay lets the host add its callback first.
__global__ void fail() {
  for (int i = 0; i < 2000; i++) __nanosleep(100000);
  __trap();
}

std::atomic<int> calls{0};
std::atomic<cudaError_t> given{cudaSuccess};

void CUDART_CB callback(cudaStream_t, cudaError_t status, void*) {
  given = status;
  ++calls;
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  fail<<<1, 1, 0, stream>>>();
  printf("add %s\n", cudaGetErrorName(cudaStreamAddCallback(stream, callback, nullptr, 0)));
  printf("wait %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  usleep(300000);
  printf("calls %d, with %s\n", calls.load(), cudaGetErrorName(given));
}
