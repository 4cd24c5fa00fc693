// Bitonic sort of 8192 runs of 1024 integers, one a block: sorted in shared memory, half the
// threads idle at each step.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 23, RUN = 1024;

__global__ void measured(int* keys) {
  __shared__ int s[RUN];
  int t = threadIdx.x, i = blockIdx.x * RUN + t;
  s[t] = keys[i];
  __syncthreads();
  for (int size = 2; size <= RUN; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      int other = t ^ gap;
      if (other > t) {
        int a = s[t], b = s[other];
        if ((a > b) == ((t & size) == 0)) {
          s[t] = b;
          s[other] = a;
        }
      }
      __syncthreads();
    }
  }
  keys[i] = s[t];
}

int main() {
  std::vector<int> keys(N);
  for (int& v : keys) v = next_random() >> 1;
  int* d_keys = to_device(keys);

  measured<<<N / RUN, RUN>>>(d_keys);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int base = next_random() % (N / RUN) * RUN;
    std::vector<int> want(keys.begin() + base, keys.begin() + base + RUN), got(RUN);
    std::sort(want.begin(), want.end());
    cudaMemcpy(got.data(), d_keys + base, RUN * sizeof(int), cudaMemcpyDeviceToHost);
    ok = got == want;
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_keys);
  return ok ? 0 : 1;
}
