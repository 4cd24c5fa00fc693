// flags: -gencode=arch=compute_90a,code=sm_90a
// No block ends until both have read.
#include <cooperative_groups.h>

__device__ int seen[2];

__global__ void __cluster_dims__(2) exchange() {
  __shared__ int mine;
  const auto cluster = cooperative_groups::this_cluster();
  mine = blockIdx.x;
  cluster.sync();
  seen[blockIdx.x] = *cluster.map_shared_rank(&mine, 1 - blockIdx.x);
  cluster.sync();
}

int main() {
  exchange<<<2, 1>>>();
  cudaDeviceSynchronize();
}
