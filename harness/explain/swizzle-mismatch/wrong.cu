// flags: -gencode=arch=compute_90a,code=sm_90a
// The descriptor has the map's number for the swizzle.
#include <cuda.h>

#include <cuda/ptx>

using namespace cuda::ptx;

__device__ __align__(16) char matrix[64][128];

__global__ void square(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(1024) char tile[64][128];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    mbarrier_init(&full, 1);
    fence_proxy_async();
    mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full, sizeof tile);
    const int corner[] = {0, 0};
    cp_async_bulk_tensor(space_cluster, space_global, tile, &map, corner, &full);
  }
  __syncthreads();
  while (!mbarrier_try_wait_parity(&full, 0)) {
  }
  const uint64_t swizzle = CU_TENSOR_MAP_SWIZZLE_128B;
  const uint64_t operand = __cvta_generic_to_shared(tile) / 16 | 64ULL << 32 | swizzle << 62;
  int sums[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %4, 1;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "l"(operand));
}

int main() {
  void *base, *encode;
  cudaGetSymbolAddress(&base, matrix);
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  const cuuint64_t sizes[] = {128, 64}, strides[] = {128};
  const cuuint32_t box[] = {128, 64}, steps[] = {1, 1};
  CUtensorMap map;
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, base, sizes, strides, box, steps, {},
      CU_TENSOR_MAP_SWIZZLE_128B, {}, {});
  square<<<1, 128>>>(map);
  cudaDeviceSynchronize();
}
