// flags: -gencode=arch=compute_90a,code=sm_90a
// Threads write the operands, and the tensor cores read them after a barrier alone.
#include "../hopper.h"

__global__ void count(const int* in, int* out) {
  __shared__ __align__(128) int ones[512];
  for (int i = threadIdx.x; i < 512; i += 128) ones[i] = 0x01010101; // <-- here
#ifdef FIXED
  proxy_fence();
#endif
  __syncthreads();
  const u64 operand = at(ones) / 16 | 128 / 16 << 16 | u64(256 / 16) << 32;
  int d[4] = {in[0]};
  asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %4, 1;"
               "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "l"(operand) : "memory");
  out[threadIdx.x] = d[0];
}

int main() {
  const std::vector<int> in = numbers<int>(256, 1, 99);
  int *d_in = upload(in), *d_out = zeros<int>(256);
  count<<<1, 128>>>(d_in, d_out);
  const std::vector<int> out = take(d_out, 256);
  CK(cudaFree(d_in));
  printf("result: %s\n", out[127] == in[0] + 32 ? "ok" : "wrong");
}
// finding: proxy-fence
