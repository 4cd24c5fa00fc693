// Bitonic sort of 8192 runs of 1024 integers, one a block: in shared memory, one thread a pair,
// with min and max in place of a branch.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 23, RUN = 1024;
constexpr int THREADS = RUN / 2;

__global__ void measured(int* keys) {
  __shared__ int s[RUN];
  int t = threadIdx.x, base = blockIdx.x * RUN;
  s[t] = keys[base + t];
  s[t + THREADS] = keys[base + t + THREADS];
  __syncthreads();
  for (int size = 2; size <= RUN; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      int i = 2 * t - (t & (gap - 1));
      int low = min(s[i], s[i + gap]), high = max(s[i], s[i + gap]);
      bool up = (i & size) == 0;
      s[i] = up ? low : high;
      s[i + gap] = up ? high : low;
      __syncthreads();
    }
  }
  keys[base + t] = s[t];
  keys[base + t + THREADS] = s[t + THREADS];
}

int main() {
  std::vector<int> keys(N);
  for (int& v : keys) v = next_random() >> 1;
  int* d_keys = to_device(keys);

  measured<<<N / RUN, THREADS>>>(d_keys);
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
