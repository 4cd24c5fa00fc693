// flags: -gencode=arch=compute_90a,code=sm_90a
// Tensor copies with random boxes and corners: three dimensions, fills, steps, swizzled and reducing
// stores, and a map in constant memory.
#include "../hopper.h"

constexpr int X = 40, Y = 11, Z = 5, WORDS = 1024;
__constant__ CUtensorMap c_map;

__global__ void load(int x, int y, int z, int bytes, unsigned* out) {
  __shared__ __align__(1024) unsigned box[WORDS];
  __shared__ u64 bar;
  for (int i = threadIdx.x; i < WORDS; i += 64) box[i] = 7;
  proxy_fence();
  if (threadIdx.x == 0) init(bar, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    expect(bar, bytes);
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];"
                 ::"r"(at(box)), "l"(&c_map), "r"(x), "r"(y), "r"(z), "r"(at(&bar)) : "memory");
  }
  wait(bar, 0);
  for (int i = threadIdx.x; i < WORDS; i += 64) out[i] = box[i];
}

__global__ void store(const __grid_constant__ CUtensorMap map, int x, int y, int z, int how) {
  __shared__ __align__(1024) int box[WORDS];
  for (int i = threadIdx.x; i < WORDS; i += 64) box[i] = i * 37 % 1000 - 500;
  proxy_fence();
  __syncthreads();
  if (threadIdx.x != 0) return;
#define STORE(text) asm volatile(text " [%0, {%1, %2, %3}], [%4];" ::"l"(&map), "r"(x), "r"(y), "r"(z), "r"(at(box)) : "memory")
  if (how == 0) STORE("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group");
  if (how == 1) STORE("cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group");
  if (how == 2) STORE("cp.reduce.async.bulk.tensor.3d.global.shared::cta.min.bulk_group");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

int main() {
  const std::vector<int> start = numbers<int>(X * Y * Z, -400, 400), dice = numbers<int>(24 * 8, 0, 9999, 5);
  for (int round = 0; round < 24; round++) {
    const int* d = &dice[8 * round];
    const auto swizzle = CUtensorMapSwizzle(round % 4);
    const unsigned width = swizzle == 0 ? 4 + d[0] % 8 * 4 : 4 << swizzle, height = 1 + d[1] % 8, depth = 1 + d[2] % 4;
    const unsigned step = round % 3 == 2 ? 2 : 1;
    const int x = d[3] % 10 * 4, y = d[4] % Y, z = d[5] % Z;
    int* tensor = upload(start);
    const CUtensorMap from = map_of(tensor, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4, {X, Y, Z}, {width, height, depth},
                                    swizzle, round % 5 == 0, {1, step, 1});
    CK(cudaMemcpyToSymbol(c_map, &from, sizeof from));
    unsigned* out = alloc<unsigned>(WORDS);
    load<<<1, 64>>>(x - 8, y - 2, z - 1, 4 * width * ((height + step - 1) / step) * depth, out);
    store<<<1, 64>>>(map_of(tensor, CU_TENSOR_MAP_DATA_TYPE_INT32, 4, {X, Y, Z}, {width, height, depth}, swizzle),
                     x, y, z, round % 3);
    printf("%2d: %u x %u x %u, load %08x, store %08x\n", round, width, height, depth,
           digest(take(out, WORDS).data(), WORDS), digest(take(tensor, start.size()).data(), start.size()));
  }
}
