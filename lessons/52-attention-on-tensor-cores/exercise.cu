// Lesson 52: attention on tensor cores
//
// Lesson 40's causal attention, at a language model's size: each head is `length` rows of 128
// halves.
//
//   out[i] = the average of values[0..i], weighted by exp(queries[i] . keys[j] / sqrt(128))
//
// Moving the data is done for you, as in lesson 47. You write the four things that a warp does with
// each tile of keys and values: `score`, `mask`, `soften` and `blend`.

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

constexpr int kDim = 128;   // The length of a query, a key or a value.
constexpr int kPanel = 64;  // A panel is 64 x 64 halves.

// A warp has kDown fragments of 16 queries, and takes kKeys keys at a time.
constexpr int kDown = 2;
constexpr int kKeys = kPanel;
constexpr int kBlockSize = 128;
constexpr int kQueries = kBlockSize / 32 * kDown * 16;  // Of a block.

using Panel = half[kPanel * kPanel];

// Where in a Panel the element at (row, column) is kept.
__device__ unsigned swizzled(unsigned row, unsigned column) {
  return row * kPanel + (column ^ (row % 8 * 8));
}

// 64 vectors, in two panels side by side.
struct Tile {
  Panel panels[kDim / kPanel];

  __device__ const half* at(unsigned row, unsigned column) const {
    return &panels[column / kPanel][swizzled(row, column % kPanel)];
  }
};

struct Shared {
  Tile queries[kQueries / kPanel];
  Tile keys;
  Tile values;
};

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

// The whole block starts to fill `tile` with the vectors from `first` on, as one group of copies.
__device__ void start_tile(Tile& tile, Matrix vectors, int first) {
#pragma unroll
  for (int p = 0; p < kDim / kPanel; ++p) start_panel(tile.panels[p], vectors, first, p * kPanel);
  __pipeline_commit();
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

// Rounds two floats to halves, and packs them into a register for mma.
__device__ unsigned pack(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// Fragments of 16 x 8, as in lesson 46: a row for each query, and a column for each key.
using Scores = float[kDown][kKeys / 8][4];

// What a lane knows of its queries so far. In each fragment it has two rows, 8 apart.
struct Running {
  float largest[kDown][2];         // The row's largest score. Its four lanes agree on this.
  float total[kDown][2];           // The sum of this lane's weights in the row.
  float sums[kDown][kDim / 8][4];  // The weighted values, with a column for each dimension.
};

// Adds the dot products to `scores`. The warp's queries begin at row `top` of their tile.
__device__ void score(Scores& scores, const Tile& queries, int top, const Tile& keys) {
  // TODO: Multiply the queries by the transpose of the keys.
  BLANK;
}

// The scores are those of the queries from `first_query` on, and the keys from `first_key` on.
__device__ void mask(Scores& scores, int first_query, int first_key) {
  // TODO: Where the key comes after the query, make the score -INFINITY.
  BLANK;
}

// exp(difference / sqrt(kDim)), in one multiplication and one instruction of the special pipe.
__device__ float weight_of(float difference) {
  constexpr float kScale = 1.44269504f / 11.3137085f;  // log2(e) / sqrt(128)
  float weight;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(weight) : "f"(difference * kScale));
  return weight;
}

// One step of the online softmax. It turns the scores into weights.
__device__ void soften(Scores& scores, Running& running) {
  // TODO: For each row, find the new largest score, rescale what came before, and add to the total.
  BLANK;
}

// Adds the weighted values to running.sums.
__device__ void blend(Running& running, const Scores& weights, const Tile& values) {
  // TODO: Multiply the weights, straight from their registers, by the values.
  BLANK;
}

// The warp divides its sums by their rows' totals, and writes the rows that the head has.
__device__ void finish(const Running& running, half* out, int first_query, int length) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < kDown; ++i) {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float total = running.total[i][r];
      total += __shfl_xor_sync(0xffffffff, total, 1);
      total += __shfl_xor_sync(0xffffffff, total, 2);
      const float share = 1.0f / total;
      const int query = first_query + 16 * i + 8 * r + lane / 4;
      if (query >= length) continue;
#pragma unroll
      for (int j = 0; j < kDim / 8; ++j) {
        const float* pair = &running.sums[i][j][2 * r];
        *reinterpret_cast<half2*>(out + query * kDim + 8 * j + lane % 4 * 2) =
            __floats2half2_rn(pair[0] * share, pair[1] * share);
      }
    }
  }
}

__global__ void __launch_bounds__(kBlockSize, 2)
    attend(const half* all_queries, const half* all_keys, const half* all_values, half* out,
           int length) {
  extern __shared__ __align__(128) Shared dynamic_shared[];
  Shared& shared = dynamic_shared[0];
  const size_t head = size_t{blockIdx.x} * length * kDim;
  const Matrix queries = {all_queries + head, length, kDim};
  const Matrix keys = {all_keys + head, length, kDim};
  const Matrix values = {all_values + head, length, kDim};

  // The last queries see most keys. They go first, so that short blocks fill the gaps at the end.
  const int block_top = (gridDim.y - 1 - blockIdx.y) * kQueries;
  const int warp_top = threadIdx.x / 32 * kDown * 16;
  const int first_query = block_top + warp_top;
  const int end = min(length, block_top + kQueries);

  Running running = {};
  for (auto& rows : running.largest) rows[0] = rows[1] = -INFINITY;
  for (int t = 0; t < kQueries / kPanel; ++t)
    start_tile(shared.queries[t], queries, block_top + t * kPanel);
  start_tile(shared.keys, keys, 0);

  // The values arrive while the keys are in use, and the next keys while the values are.
  for (int first_key = 0; first_key < end; first_key += kKeys) {
    const bool has_work = first_key <= first_query && first_query < length;
    __pipeline_wait_prior(0);
    __syncthreads();
    start_tile(shared.values, values, first_key);
    Scores scores = {};
    if (has_work) score(scores, shared.queries[warp_top / kPanel], warp_top % kPanel, shared.keys);

    __pipeline_wait_prior(0);
    __syncthreads();
    if (first_key + kKeys < end) start_tile(shared.keys, keys, first_key + kKeys);
    if (!has_work) continue;
    if (first_key + kKeys > first_query) mask(scores, first_query, first_key);
    soften(scores, running);
    blend(running, scores, shared.values);
  }
  if (first_query < length) finish(running, out + head, first_query, length);
}

// All four arrays are from cudaMalloc, and hold heads x length x 128 halves.
void attention(const half* queries, const half* keys, const half* values, half* out, int heads,
               int length) {
  CHECK(cudaFuncSetAttribute(attend, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  const dim3 blocks(heads, (length + kQueries - 1) / kQueries);
  attend<<<blocks, kBlockSize, sizeof(Shared)>>>(queries, keys, values, out, length);
  CHECK(cudaGetLastError());
}
