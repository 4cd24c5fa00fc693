// Manual (PTX cp.async): a copy is complete only after its wait or its mbarrier phase;
// __syncthreads() is neither, so stale may be > 0, and the read is a mistake.
#include <cstdio>
#include <cuda/barrier>

__global__ void k(const int4* in, int* stale) {
  __shared__ int4 tile[32];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  if (threadIdx.x == 0) init(&bar, 32);
  tile[threadIdx.x].x = 0;
  __syncthreads();
  cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], cuda::aligned_size_t<16>(16), bar);
  __syncthreads();  // should be bar.arrive_and_wait()
  if (((volatile int*)tile)[4 * (threadIdx.x ^ 1)] == 0) atomicAdd(stale, 1);
  bar.arrive_and_wait();
}

int main() {
  int4* d;
  cudaMalloc(&d, 512);
  cudaMemset(d, 1, 512);
  int *s, h;
  cudaMalloc(&s, 4);
  cudaMemset(s, 0, 4);
  k<<<1, 32>>>(d, s);
  cudaMemcpy(&h, s, 4, cudaMemcpyDeviceToHost);
  printf("stale=%d of 32\n", h);
  cudaFree(d);
  cudaFree(s);
}

// finding: uninitialised-read
