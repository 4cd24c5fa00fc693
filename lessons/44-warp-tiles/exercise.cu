// Lesson 44: warp tiles and vector loads
//
// c = a x b, where c is m x n, a is m x k and b is k x n. n and k are multiples of 4.
//
// This is lesson 28's product, arranged so that every load moves 16 bytes.

#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

// A block computes kTile x kTile elements of c. Its 4 warps stand 2 down by 2 across, and a warp's
// lanes stand 4 down by 8 across. A thread has kDown x kAcross squares of 4 x 4 sums.
constexpr int kTile = 128;
constexpr int kBlockSize = 128;
constexpr int kDown = 4;
constexpr int kAcross = 2;
constexpr int kSquaresApartDown = 4 * 4;  // The rows that a warp's lanes cover with a square each.
constexpr int kSquaresApartAcross = 8 * 4;  // Likewise, the columns.

constexpr int kDepth = 8;  // How much of k is in a pair of tiles.
// TODO: Pad the rows of a's tile, so that storing to it has no bank conflicts.
constexpr int kPadding = 0;

// Both are indexed by depth first, so a's tile is stored transposed.
struct alignas(16) Tiles {
  float a[kDepth][kTile + kPadding];
  float b[kDepth][kTile];
};

// Each thread moves this many groups of four floats into each tile.
constexpr int kQuads = kTile * kDepth / 4 / kBlockSize;

// A thread's share of a pair of tiles, on its way through registers.
struct Share {
  float4 a[kQuads];
  float4 b[kQuads];
};

struct Matrix {
  const float* elements;
  int rows;
  int columns;  // A multiple of 4.
};

// The four floats from (row, column) on, or zeros if that is beyond an edge.
__device__ float4 quad_at(Matrix matrix, int row, int column) {
  if (row >= matrix.rows || column >= matrix.columns) return {};
  return *reinterpret_cast<const float4*>(matrix.elements + row * matrix.columns + column);
}

// Loads this thread's share of the tiles that begin at depth `start`.
__device__ Share fetch(Matrix a, Matrix b, int start) {
  // TODO: Deal out each tile's groups of four so that neighbouring lanes load neighbouring ones.
  return BLANK;
}

// Writes that share into shared memory.
__device__ void stash(const Share& share, Tiles& tiles) {
  // TODO: Put each group where it belongs. Those of a are turned on the way.
  BLANK;
}

// Copies four floats, which are aligned to 16 bytes, into registers with one load.
__device__ void load_quad(float* to, const float* from) {
  const float4 quad = *reinterpret_cast<const float4*>(from);
  to[0] = quad.x;
  to[1] = quad.y;
  to[2] = quad.z;
  to[3] = quad.w;
}

using Sums = float[4 * kDown][4 * kAcross];

// Adds the tiles' product to the sums, whose first square has its corner at (row, column).
__device__ void accumulate(Sums& sums, const Tiles& tiles, int row, int column) {
  // TODO: At each depth, load the thread's values of a and of b, and multiply every pair.
  BLANK;
}

// Writes the sums that lie inside c. Their first square has its corner at (top, left).
__device__ void store(const Sums& sums, float* c, int m, int n, int top, int left) {
#pragma unroll
  for (int i = 0; i < 4 * kDown; ++i) {
    const int y = top + i / 4 * kSquaresApartDown + i % 4;
    for (int j = 0; j < kAcross; ++j) {
      const int x = left + j * kSquaresApartAcross;
      const float* four = &sums[i][4 * j];
      if (y < m && x < n) {
        *reinterpret_cast<float4*>(c + y * n + x) = {four[0], four[1], four[2], four[3]};
      }
    }
  }
}

__global__ void __launch_bounds__(kBlockSize, 2) product(Matrix a, Matrix b, float* c) {
  __shared__ Tiles tiles;

  // TODO: Find `row` and `column`, the corner of this thread's first square in the block's tile.
  const int row = BLANK;
  const int column = BLANK;

  Sums sums = {};
  for (int start = 0; start < a.columns; start += kDepth) {
    stash(fetch(a, b, start), tiles);
    __syncthreads();
    accumulate(sums, tiles, row, column);
    __syncthreads();
  }
  store(sums, c, a.rows, b.columns, blockIdx.y * kTile + row, blockIdx.x * kTile + column);
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  product<<<blocks, kBlockSize>>>({a, m, k}, {b, k, n}, c);
  CHECK(cudaGetLastError());
}
