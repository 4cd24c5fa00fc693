// Lesson 45: double buffering
//
// c = a x b, where c is m x n, a is m x k and b is k x n. n and k are multiples of 4.
//
// The pieces are lesson 44's. You write the loop, so that it multiplies while it waits for memory.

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
constexpr int kPadding = 4;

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
  Share share;
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    const unsigned quad = q * kBlockSize + threadIdx.x;
    share.a[q] = quad_at(a, blockIdx.y * kTile + quad / 2, start + quad % 2 * 4);
    share.b[q] = quad_at(b, start + quad / 32, blockIdx.x * kTile + quad % 32 * 4);
  }
  return share;
}

// Writes that share into shared memory.
__device__ void stash(const Share& share, Tiles& tiles) {
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    const unsigned quad = q * kBlockSize + threadIdx.x;
    const int row = quad / 2;
    const int depth = quad % 2 * 4;
    tiles.a[depth + 0][row] = share.a[q].x;
    tiles.a[depth + 1][row] = share.a[q].y;
    tiles.a[depth + 2][row] = share.a[q].z;
    tiles.a[depth + 3][row] = share.a[q].w;
    *reinterpret_cast<float4*>(&tiles.b[quad / 32][quad % 32 * 4]) = share.b[q];
  }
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
#pragma unroll
  for (int d = 0; d < kDepth; ++d) {
    float a[4 * kDown];
    float b[4 * kAcross];
    for (int i = 0; i < kDown; ++i) load_quad(a + 4 * i, &tiles.a[d][row + i * kSquaresApartDown]);
    for (int j = 0; j < kAcross; ++j) {
      load_quad(b + 4 * j, &tiles.b[d][column + j * kSquaresApartAcross]);
    }
    for (int i = 0; i < 4 * kDown; ++i) {
      for (int j = 0; j < 4 * kAcross; ++j) sums[i][j] += a[i] * b[j];
    }
  }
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
  // The corner of this thread's first square in the block's tile.
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int row = warp / 2 * kDown * kSquaresApartDown + lane / 8 * 4;
  const int column = warp % 2 * kAcross * kSquaresApartAcross + lane % 8 * 4;
  const int steps = (a.columns + kDepth - 1) / kDepth;
  Sums sums = {};

  // TODO: Declare the buffers, and take all the steps, with one barrier each.
  BLANK;

  store(sums, c, a.rows, b.columns, blockIdx.y * kTile + row, blockIdx.x * kTile + column);
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  product<<<blocks, kBlockSize>>>({a, m, k}, {b, k, n}, c);
  CHECK(cudaGetLastError());
}
