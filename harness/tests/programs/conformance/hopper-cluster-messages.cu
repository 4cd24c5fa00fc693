// flags: -gencode=arch=compute_90a,code=sm_90a
// Clusters by a launch attribute: ranks, multicast, remote stores and arrivals, elect, and libcu++'s copy.
#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/ptx>

#include "../hopper.h"

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

__global__ void ranks(int* out) {
  __shared__ int mine;
  const cg::cluster_group cluster = cg::this_cluster();
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  if (threadIdx.x == 0) mine = block;
  cluster.sync();
  const int next = *cluster.map_shared_rank(&mine, (cluster.block_rank() + 1) % cluster.num_blocks());
  auto token = cluster.barrier_arrive();
  if (threadIdx.x == 0) out[block] = next * 1000 + cluster.block_rank() * 100 + cg::this_grid().cluster_rank();
  cluster.barrier_wait(std::move(token));
}

// Each block fetches half of the row for both, and then tells the other its own sum.
__global__ void __cluster_dims__(2) multicast(const int* row, int* out) {
  __shared__ __align__(16) int tile[64];
  __shared__ int message;
  __shared__ u64 full, told, done;
  const cg::cluster_group cluster = cg::this_cluster();
  const int rank = cluster.block_rank();
  if (threadIdx.x == 0) init(full, 1), init(told, 1), init(done, 1);
  cluster.sync();
  int elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.s32 %0, 1, 0, p; }" : "=r"(elected));
  if (elected) {
    expect(full, sizeof tile);
    expect(told, sizeof message);
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1], 128, [%2], %3;"
                 ::"r"(at(tile + 32 * rank)), "l"(row + 32 * rank), "r"(at(&full)), "h"(uint16_t{3}) : "memory");
  }
  wait(full, 0);
  const int sum = __reduce_add_sync(~0u, tile[threadIdx.x] * (rank + 2) + tile[threadIdx.x + 32]);
  const auto theirs = [&](u64& bar) { return reinterpret_cast<uint64_t*>(cluster.map_shared_rank(&bar, 1 - rank)); };
  if (elected) ptx::st_async(cluster.map_shared_rank(&message, 1 - rank), sum, theirs(told));
  wait(told, 0);
  if (elected) {
    out[blockIdx.x] = message;
    ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, theirs(done));
  }
  wait(done, 0);
  cluster.sync();
}

__global__ void reverse_rows(const int* in, int* out) {
  __shared__ __align__(16) int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&bar, 64), proxy_fence();
  block.sync();
  for (int row = 0; row < 3; row++) {
    cuda::memcpy_async(block, tile, in + 64 * row, cuda::aligned_size_t<16>(sizeof tile), bar);
    bar.arrive_and_wait();
    out[64 * row + threadIdx.x] = tile[63 - threadIdx.x];
    bar.arrive_and_wait();
  }
}

int main() {
  for (const dim3 shape : {dim3(1), dim3(3), dim3(3, 2), dim3(2, 2, 2)}) {
    int* out = zeros<int>(48);
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {shape.x, shape.y, shape.z};
    const cudaLaunchConfig_t config = {dim3(6, 4, 2), dim3(40), 0, nullptr, &attribute, 1};
    CK(cudaLaunchKernelEx(&config, ranks, out));
    show("ranks", take(out, 48));
  }
  int *in = upload(numbers<int>(192, -99, 99)), *sums = alloc<int>(4), *rows = alloc<int>(192);
  multicast<<<4, 32>>>(in, sums);
  show("multicast", take(sums, 4));
  reverse_rows<<<1, 64>>>(in, rows);
  show("memcpy_async", take(rows, 192));
  CK(cudaFree(in));
}
