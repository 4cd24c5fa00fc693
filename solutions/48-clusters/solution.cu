// Lesson 48: clusters and distributed shared memory
//
// c = a x b in `half`, with sums in `float`. c is m x n, a is m x k and b is k x n, and n and k are
// multiples of 8.
//
// Here c is small and k is long, so kRanks blocks share each tile, and each takes a part of k. The
// pieces are lesson 47's. You write the kernel, at the end of the file, that joins their sums.

#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

namespace cg = cooperative_groups;

// A panel is 64 x 64 halves. A block computes 2 x 2 panels of c, and each of its 4 warps one of
// them.
constexpr int kPanel = 64;
constexpr int kTile = 2 * kPanel;
constexpr int kBlockSize = 128;

using Panel = half[kPanel * kPanel];

// Where in a Panel the element at (row, column) is kept.
__device__ unsigned swizzled(unsigned row, unsigned column) {
  return row * kPanel + (column ^ (row % 8 * 8));
}

// What one step multiplies: 64 of the depth, for the whole tile.
struct Stage {
  Panel a[2];
  Panel b[2];
};
constexpr int kStages = 3;

struct Matrix {
  const half* elements;
  int rows;
  int columns;  // A multiple of 8.
};

// PTX names shared memory by 32-bit addresses.
__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

// Starts a copy of 16 bytes to shared memory. If not `is_inside`, it reads nothing and writes
// zeros.
__device__ void copy_chunk(half* to, const half* from, bool is_inside) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(shared_address(to)), "l"(from), "r"(is_inside ? 16 : 0)
               : "memory");
}

// The whole block starts to fill `panel` from (top, left) of a matrix, with zeros beyond its edges.
__device__ void start_panel(Panel& panel, Matrix matrix, int top, int left) {
#pragma unroll
  for (int done = 0; done < kPanel; done += kBlockSize / 8) {
    const int y = done + threadIdx.x / 8;
    const int x = threadIdx.x % 8 * 8;
    const bool is_inside = top + y < matrix.rows && left + x < matrix.columns;
    const half* from = &matrix.elements[(top + y) * matrix.columns + left + x];
    copy_chunk(&panel[swizzled(y, x)], from, is_inside);
  }
}

// The whole block starts to fill `stage` for the given step along k.
__device__ void start_stage(Stage& stage, Matrix a, Matrix b, int step) {
#pragma unroll
  for (int p = 0; p < 2; ++p) {
    start_panel(stage.a[p], a, blockIdx.y * kTile + p * kPanel, step * kPanel);
    start_panel(stage.b[p], b, step * kPanel, blockIdx.x * kTile + p * kPanel);
  }
}

// The warp loads four 8 x 8 matrices. Lanes 8i to 8i + 7 point at the rows of matrix i, which goes
// to register i of every lane.
__device__ void ldmatrix(unsigned (&to)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(row))
               : "memory");
}

// The same, and it transposes each of the four.
__device__ void ldmatrix_trans(unsigned (&to)[4], const half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(row))
               : "memory");
}

// The warp adds a x b to the 16 x 8 sums. a is 16 x 16, and b is 16 x 8 in two registers.
__device__ void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// A warp's 64 x 64 sums, as 4 x 8 fragments of 16 x 8.
using Sums = float[4][8][4];

// The warp adds the product of two panels to its sums.
__device__ void accumulate(Sums& sums, const Panel& a, const Panel& b) {
  const int lane = threadIdx.x % 32;
  const int row = lane % 16;
  const int column = lane / 16 * 8;
#pragma unroll
  for (int d = 0; d < kPanel; d += 16) {
    unsigned a_fragments[4][4];
#pragma unroll
    for (int i = 0; i < 4; ++i) ldmatrix(a_fragments[i], &a[swizzled(16 * i + row, d + column)]);
#pragma unroll
    for (int j = 0; j < 8; j += 2) {
      unsigned two_of_b[4];
      ldmatrix_trans(two_of_b, &b[swizzled(d + row, 8 * j + column)]);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        mma(sums[i][j], a_fragments[i], two_of_b[0], two_of_b[1]);
        mma(sums[i][j + 1], a_fragments[i], two_of_b[2], two_of_b[3]);
      }
    }
  }
}

// One block's sums for the whole tile. The padding is against bank conflicts.
using Partial = float[kTile][kTile + 8];

// The stages have done their work by the time that the sums are needed.
union Shared {
  Stage stages[kStages];
  Partial partial;
};

// The whole block multiplies the steps from `first` up to `end`, which may be none, and each warp
// writes its sums to shared.partial. No barrier follows those writes.
__device__ void multiply_part(Shared& shared, Matrix a, Matrix b, int first, int end) {
  const int down = threadIdx.x / 32 / 2;  // This warp's place in the block.
  const int across = threadIdx.x / 32 % 2;
  Sums sums = {};
  for (int step = first; step < first + kStages - 1; ++step) {
    if (step < end) start_stage(shared.stages[step % kStages], a, b, step);
    __pipeline_commit();
  }
  for (int step = first; step < end; ++step) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();
    const Stage& stage = shared.stages[step % kStages];
    accumulate(sums, stage.a[down], stage.b[across]);
    const int ahead = step + kStages - 1;
    if (ahead < end) start_stage(shared.stages[ahead % kStages], a, b, ahead);
    __pipeline_commit();
  }
  __syncthreads();

  const int y = down * kPanel + threadIdx.x % 32 / 4;
  const int x = across * kPanel + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      for (int pair = 0; pair < 2; ++pair) {
        float* place = &shared.partial[y + 16 * i + 8 * pair][x + 8 * j];
        *reinterpret_cast<float2*>(place) = {sums[i][j][2 * pair], sums[i][j][2 * pair + 1]};
      }
    }
  }
}

// Rounds four sums to halves and writes them from (y, x) on, if that is inside c. x is a multiple
// of 4.
__device__ void store_four(half* c, int m, int n, int y, int x, float4 sums) {
  if (y >= m || x >= n) return;
  auto* pairs = reinterpret_cast<half2*>(c + y * n + x);
  pairs[0] = __floats2half2_rn(sums.x, sums.y);
  pairs[1] = __floats2half2_rn(sums.z, sums.w);
}

constexpr int kRanks = 4;

// The blocks of a cluster have the same blockIdx.x and blockIdx.y, and so the same tile.
__global__ void __cluster_dims__(1, 1, kRanks) __launch_bounds__(kBlockSize, 2)
    product(Matrix a, Matrix b, half* c) {
  extern __shared__ __align__(128) Shared dynamic_shared[];
  Shared& shared = dynamic_shared[0];
  const cg::cluster_group cluster = cg::this_cluster();
  const int steps = (a.columns + kPanel - 1) / kPanel;

  // TODO: Multiply this block's part of the steps.
  const int rank = cluster.block_rank();
  multiply_part(shared, a, b, steps * rank / kRanks, steps * (rank + 1) / kRanks);

  // TODO: Add up all the blocks' sums for this block's part of the tile, and store them.
  cluster.sync();
  constexpr int kRows = kTile / kRanks;
  const int x = threadIdx.x % 32 * 4;
  for (int y = rank * kRows + threadIdx.x / 32; y < (rank + 1) * kRows; y += kBlockSize / 32) {
    const auto* place = reinterpret_cast<const float4*>(&shared.partial[y][x]);
    float4 total = {};
    for (int other = 0; other < kRanks; ++other) {
      const float4 part = *cluster.map_shared_rank(place, other);
      total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
    }
    store_four(c, a.rows, b.columns, blockIdx.y * kTile + y, blockIdx.x * kTile + x, total);
  }
  cluster.sync();  // The others may still be reading this block's sums.
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const half* a, const half* b, half* c, int m, int n, int k) {
  CHECK(cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile, kRanks);
  product<<<blocks, kBlockSize, sizeof(Shared)>>>({a, m, k}, {b, k, n}, c);
  CHECK(cudaGetLastError());
}
