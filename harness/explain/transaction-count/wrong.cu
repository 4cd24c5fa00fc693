// flags: -gencode=arch=compute_90a,code=sm_90a
// It expects 16 bytes, and 32 come.
#include <cuda/ptx>

using namespace cuda::ptx;

__device__ int4 source[2];

__global__ void fetch() {
  __shared__ int4 tile[2];
  __shared__ uint64_t full;
  mbarrier_init(&full, 1);
  fence_proxy_async();
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full, 16);
  cp_async_bulk(space_cluster, space_global, tile, source, sizeof tile, &full);
  while (!mbarrier_try_wait_parity(&full, 0)) {
  }
}

int main() {
  fetch<<<1, 1>>>();
  cudaDeviceSynchronize();
}
