// Lesson 47: swizzles and a pipeline of stages
//
// c = a x b in `half`, with sums in `float`. c is m x n, a is m x k and b is k x n, and n and k are
// multiples of 8.
//
// The multiplying is lesson 46's. You write how the panels are laid out, and how they arrive.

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

// A panel is 64 x 64 halves. A block computes 2 x 2 panels of c, and each of its 4 warps one of
// them.
constexpr int kPanel = 64;
constexpr int kTile = 2 * kPanel;
constexpr int kBlockSize = 128;

using Panel = half[kPanel * kPanel];

// Where in a Panel the element at (row, column) is kept.
__device__ unsigned swizzled(unsigned row, unsigned column) {
  // TODO: Move each chunk of 8 halves within its row, so that 8 rows' chunks fill all the banks.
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
  // TODO: Deal out the panel's chunks so that neighbouring lanes fetch neighbouring ones.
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

// The warp rounds its sums to halves, and writes them to a panel.
__device__ void write_panel(Panel& panel, const Sums& sums) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      for (int pair = 0; pair < 2; ++pair) {
        half* place = &panel[swizzled(16 * i + 8 * pair + lane / 4, 8 * j + lane % 4 * 2)];
        *reinterpret_cast<half2*>(place) =
            __floats2half2_rn(sums[i][j][2 * pair], sums[i][j][2 * pair + 1]);
      }
    }
  }
}

// The warp copies its panel to (top, left) of c, in whole chunks, leaving out what is beyond the
// edges.
__device__ void store_panel(const Panel& panel, half* c, int m, int n, int top, int left) {
#pragma unroll
  for (int done = 0; done < kPanel; done += 4) {
    const int y = done + threadIdx.x % 32 / 8;
    const int x = threadIdx.x % 8 * 8;
    if (top + y >= m || left + x >= n) continue;
    *reinterpret_cast<uint4*>(c + (top + y) * n + left + x) =
        *reinterpret_cast<const uint4*>(&panel[swizzled(y, x)]);
  }
}

__global__ void __launch_bounds__(kBlockSize, 2) product(Matrix a, Matrix b, half* c) {
  extern __shared__ __align__(128) Stage stages[];
  const int down = threadIdx.x / 32 / 2;  // This warp's place in the block.
  const int across = threadIdx.x / 32 % 2;
  const int steps = (a.columns + kPanel - 1) / kPanel;
  Sums sums = {};

  // TODO: Take all the steps, with the next kStages - 1 on their way and one barrier each.
  for (int step = 0; step < kStages - 1; ++step) {
    if (step < steps) start_stage(stages[step], a, b, step);
    __pipeline_commit();
  }
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();
    const Stage& stage = stages[step % kStages];
    accumulate(sums, stage.a[down], stage.b[across]);
    const int ahead = step + kStages - 1;
    if (ahead < steps) start_stage(stages[ahead % kStages], a, b, ahead);
    __pipeline_commit();  // Even an empty group, so that the count above holds to the end.
  }

  // A fragment's row is only half a sector. Going by way of a panel lets the warp store whole ones.
  __pipeline_wait_prior(0);
  __syncthreads();
  Panel& result = stages[down].a[across];
  write_panel(result, sums);
  __syncwarp();
  store_panel(result, c, a.rows, b.columns, blockIdx.y * kTile + down * kPanel,
              blockIdx.x * kTile + across * kPanel);
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const half* a, const half* b, half* c, int m, int n, int k) {
  // A block has to ask for more than 48 KiB.
  constexpr int kSharedBytes = kStages * sizeof(Stage);
  CHECK(cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  product<<<blocks, kBlockSize, kSharedBytes>>>({a, m, k}, {b, k, n}, c);
  CHECK(cudaGetLastError());
}
