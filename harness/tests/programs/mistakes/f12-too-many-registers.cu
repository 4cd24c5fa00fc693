// Mistake: a kernel that needs about 128 registers a thread is launched with 1024 threads a block.
// That is more than a block's 65,536 registers, so the launch is refused and nothing runs.
#include <cstdio>
#include <vector>

constexpr int kWords = 96, kItems = 1024;

__host__ __device__ inline unsigned churn(unsigned seed, int rounds) {
  unsigned pool[kWords], all = 0;
  for (int k = 0; k < kWords; ++k) pool[k] = seed * (2 * k + 1) + k;
  for (int r = 0; r < rounds; ++r)
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int k = 0; k < kWords; ++k) pool[k] = pool[k] * pool[(k + 41) % kWords] + r + 1;
  for (int k = 0; k < kWords; ++k) all ^= pool[k];
  return all;
}

__global__ void fingerprint(unsigned *out, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = churn(i, rounds);
}

int main() {
  unsigned *dOut;
  cudaMalloc(&dOut, kItems * sizeof(unsigned));
  cudaMemset(dOut, 0, kItems * sizeof(unsigned));
#ifdef FIXED
  fingerprint<<<kItems / 256, 256>>>(dOut, 3);
#else
  fingerprint<<<1, kItems>>>(dOut, 3); // <-- here
#endif
  std::vector<unsigned> got(kItems);
  cudaMemcpy(got.data(), dOut, kItems * sizeof(unsigned), cudaMemcpyDeviceToHost);
  bool ok = true;
  for (int i = 0; i < kItems; ++i) ok = ok && got[i] == churn(i, 3);
  cudaFree(dOut);
  std::printf("result: %s\n", ok ? "ok" : "wrong");
}
// finding: invalid-launch
