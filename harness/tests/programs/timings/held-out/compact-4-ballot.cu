// Keeps the 30% of 2^24 integers that are below a limit, in any order: sixteen values a thread
// placed by ballots, with one shared atomic a warp and one global a block.
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int N = 1 << 24, LIMIT = 300000;
constexpr int THREADS = 256, EACH = 16;

__global__ void measured(const int* in, int* out, int* count) {
  __shared__ int kept, base;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  int first = blockIdx.x * THREADS * EACH + threadIdx.x, lane = threadIdx.x % 32;
  int v[EACH], place[EACH], total = 0, offset = 0;
  for (int e = 0; e < EACH; ++e) v[e] = in[first + e * THREADS];
#pragma unroll
  for (int e = 0; e < EACH; ++e) {
    unsigned votes = __ballot_sync(~0u, v[e] < LIMIT);
    place[e] = total + __popc(votes & ((1u << lane) - 1));
    total += __popc(votes);
  }
  if (lane == 0) offset = atomicAdd(&kept, total);
  offset = __shfl_sync(~0u, offset, 0);
  __syncthreads();
  if (threadIdx.x == 0) base = atomicAdd(count, kept);
  __syncthreads();
  offset += base;
#pragma unroll
  for (int e = 0; e < EACH; ++e) {
    if (v[e] < LIMIT) out[offset + place[e]] = v[e];
  }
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

  measured<<<N / EACH / THREADS, THREADS>>>(d_in, d_out, d_count);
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
