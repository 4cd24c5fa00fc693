// flags: -gencode=arch=compute_90a,code=sm_90a
// A fence lies between the write and the copy.
#include <cuda/ptx>

using namespace cuda::ptx;

__device__ int4 result;

__global__ void send() {
  __shared__ int4 tile;
  tile = {1, 2, 3, 4};
  fence_proxy_async();
  cp_async_bulk(space_global, space_shared, &result, &tile, sizeof tile);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group_read(n32_t<0>());
}

int main() {
  send<<<1, 1>>>();
  cudaDeviceSynchronize();
}
