// flags: -gencode=arch=compute_90a,code=sm_90a
// A block reads its neighbour's tile after a barrier of its own threads only.
#include <cooperative_groups.h>

#include "../hopper.h"

__global__ void __cluster_dims__(2) exchange(const int* in, int* out) {
  __shared__ int tile[128];
  const auto cluster = cooperative_groups::this_cluster();
  const int other = 1 - cluster.block_rank();
  cluster.sync();
  tile[threadIdx.x] = in[128 * blockIdx.x + threadIdx.x]; // <-- here
#ifdef FIXED
  cluster.sync();
#else
  __syncthreads();
#endif
  out[128 * other + threadIdx.x] = cluster.map_shared_rank(tile, other)[threadIdx.x]; // <-- here
  cluster.sync();
}

int main() {
  const std::vector<int> in = numbers<int>(256, 1, 99);
  int *d_in = upload(in), *d_out = zeros<int>(256);
  exchange<<<2, 128>>>(d_in, d_out);
  const std::vector<int> out = take(d_out, 256);
  CK(cudaFree(d_in));
  printf("result: %s\n", out == in ? "ok" : "wrong");
}
// finding: data-race
