// Lesson 46: mma and ldmatrix
//
// c = a x b in `half`, with sums in `float`. c is m x n, a is m x k and b is k x n, and n and k are
// multiples of 8.
//
// Bringing the matrices into shared memory is done for you, as are the three lines of PTX.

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

constexpr int kPadding = 8;  // Unused halves after each row, against bank conflicts.
using Panel = half[kPanel][kPanel + kPadding];

struct Matrix {
  const half* elements;
  int rows;
  int columns;  // A multiple of 8.
};

// The whole block starts to fill `panel` from (top, left) of a matrix, with zeros beyond its edges.
__device__ void start_panel(Panel& panel, Matrix matrix, int top, int left) {
#pragma unroll
  for (int done = 0; done < kPanel; done += kBlockSize / 8) {
    const int y = done + threadIdx.x / 8;
    const int x = threadIdx.x % 8 * 8;
    if (top + y < matrix.rows && left + x < matrix.columns) {
      __pipeline_memcpy_async(&panel[y][x], matrix.elements + (top + y) * matrix.columns + left + x,
                              16);
    } else {
      *reinterpret_cast<uint4*>(&panel[y][x]) = {};
    }
  }
}

// PTX names shared memory by 32-bit addresses.
__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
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
  // TODO: For each 16 of depth, load the fragments of a and of b, and multiply every pair.
  BLANK;
}

// The warp writes those of its sums that lie inside c. Their corner is at (top, left).
__device__ void store(const Sums& sums, half* c, int m, int n, int top, int left) {
  // TODO: Each lane has two pairs of each fragment. Round each pair to a half2, and store it.
  BLANK;
}

__global__ void __launch_bounds__(kBlockSize) product(Matrix a, Matrix b, half* c) {
  __shared__ __align__(16) Panel a_panels[2];
  __shared__ __align__(16) Panel b_panels[2];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int down = threadIdx.x / 32 / 2;  // This warp's place in the block.
  const int across = threadIdx.x / 32 % 2;

  Sums sums = {};
  for (int start = 0; start < a.columns; start += kPanel) {
    for (int p = 0; p < 2; ++p) {
      start_panel(a_panels[p], a, top + p * kPanel, start);
      start_panel(b_panels[p], b, start, left + p * kPanel);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    accumulate(sums, a_panels[down], b_panels[across]);
    __syncthreads();
  }
  store(sums, c, a.rows, b.columns, top + down * kPanel, left + across * kPanel);
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const half* a, const half* b, half* c, int m, int n, int k) {
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  product<<<blocks, kBlockSize>>>({a, m, k}, {b, k, n}, c);
  CHECK(cudaGetLastError());
}
