// Bitonic sort of 8192 runs of 1024 integers, one a block: four keys a thread in registers,
// exchanged by shuffles; only the widest steps use shared memory.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 23, RUN = 1024;
constexpr int THREADS = RUN / 4, LEVELS = 10;

__global__ void measured(int4* keys) {
  __shared__ int s[4][THREADS];
  int t = threadIdx.x;
  int4 loaded = keys[blockIdx.x * THREADS + t];
  int v[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
  for (int level = 1; level <= LEVELS; ++level) {
#pragma unroll
    for (int bit = level - 1; bit >= 0; --bit) {
      int size = 1 << level, gap = 1 << bit, other[4];
      if (gap >= 128) {
        for (int e = 0; e < 4; ++e) s[e][t] = v[e];
        __syncthreads();
        for (int e = 0; e < 4; ++e) other[e] = s[e][t ^ (gap / 4)];
        __syncthreads();
      } else if (gap >= 4) {
        for (int e = 0; e < 4; ++e) other[e] = __shfl_xor_sync(~0u, v[e], gap / 4);
      } else {
        for (int e = 0; e < 4; ++e) other[e] = gap == 2 ? v[e ^ 2] : v[e ^ 1];
      }
      for (int e = 0; e < 4; ++e) {
        int i = 4 * t + e;
        bool low = ((i & gap) == 0) == ((i & size) == 0);
        v[e] = low ? min(v[e], other[e]) : max(v[e], other[e]);
      }
    }
  }
  keys[blockIdx.x * THREADS + t] = make_int4(v[0], v[1], v[2], v[3]);
}

int main() {
  std::vector<int> keys(N);
  for (int& v : keys) v = next_random() >> 1;
  int* d_keys = to_device(keys);

  measured<<<N / RUN, THREADS>>>((int4*)d_keys);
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
