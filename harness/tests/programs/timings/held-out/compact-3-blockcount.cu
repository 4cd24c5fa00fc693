// Keeps the 30% of 2^24 integers that are below a limit, in any order: places counted in shared
// memory, then one global atomic a block.
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 24, LIMIT = 300000;
constexpr int THREADS = 256;

__global__ void measured(const int* in, int* out, int* count) {
  __shared__ int kept, base;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  int v = in[blockIdx.x * THREADS + threadIdx.x], place = 0;
  if (v < LIMIT) place = atomicAdd(&kept, 1);
  __syncthreads();
  if (threadIdx.x == 0) base = atomicAdd(count, kept);
  __syncthreads();
  if (v < LIMIT) out[base + place] = v;
}

int main() {
  std::vector<int> in(N);
  int want = 0;
  long long want_sum = 0;
  for (int& v : in) {
    v = next_random() % 1000000;
    if (v < LIMIT) {
      ++want;
      want_sum += v;
    }
  }
  int* d_in = to_device(in);
  int *d_out = device_zeros<int>(N), *d_count = device_zeros<int>(1);

  measured<<<N / THREADS, THREADS>>>(d_in, d_out, d_count);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  std::vector<int> kept(want);
  cudaMemcpy(kept.data(), d_out, want * sizeof(int), cudaMemcpyDeviceToHost);
  long long sum = 0;
  for (int v : kept) sum += v;
  ok = ok && fetch(d_count) == want && sum == want_sum;
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_in);
  cudaFree(d_out);
  cudaFree(d_count);
  return ok ? 0 : 1;
}
