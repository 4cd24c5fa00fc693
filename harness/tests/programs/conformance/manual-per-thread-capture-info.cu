// flags: --default-stream per-thread
// Manual: with --default-stream per-thread every stream call exists as _ptsz; so this links and
// prints cudaSuccess twice. Build with --default-stream per-thread.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

int main() {
  cudaStreamCaptureStatus st;
  int device;
  printf("%s\n", N(cudaStreamGetCaptureInfo(0, &st)));
  printf("%s\n", N(cudaStreamGetDevice(0, &device)));
}
