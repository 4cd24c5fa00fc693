// Lesson 49: the tensor memory accelerator
//
// c = a x b in `half`, with sums in `float`. c is m x n, a is m x k and b is k x n, and n and k are
// multiples of 8.
//
// The multiplying is lesson 47's. This time one thread asks for whole panels, in and out. The PTX
// is wrapped for you: read those functions, and then write the rest, from `start_stage` on.

#include <cuda.h>
#include <cuda_fp16.h>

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
  return row * kPanel + (column ^ (row % 8 * 8));
}

// What one step multiplies: 64 of the depth, for the whole tile.
struct Stage {
  Panel a[2];
  Panel b[2];
};
constexpr int kStages = 3;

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

using Mbarrier = unsigned long long;

// Sets how many arrivals each phase waits for. A __syncthreads must follow before any use.
__device__ void initialise(Mbarrier& barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(&barrier)), "r"(arrivals)
               : "memory");
}

// Arrives, and makes the current phase wait for `bytes` more from copies too.
__device__ void arrive_expecting(Mbarrier& barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(&barrier)),
               "r"(bytes)
               : "memory");
}

// Waits for the end of a phase: the first, third, ... has parity 0, and the others parity 1.
__device__ void wait(Mbarrier& barrier, int parity) {
  for (int has_ended = 0; !has_ended;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.s32 %0, 1, 0, p; }"
        : "=r"(has_ended)
        : "r"(shared_address(&barrier)), "r"(parity)
        : "memory");
  }
}

// Lets the TMA see what this thread has written to shared memory.
__device__ void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// One thread starts to fill `panel` from (top, left) of a matrix. The bytes count towards
// `barrier`.
__device__ void start_load(Panel& panel, const CUtensorMap& matrix, int top, int left,
                           Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(panel)),
      "l"(&matrix), "r"(left), "r"(top), "r"(shared_address(&barrier))
      : "memory");
}

// One thread starts to write `panel` to (top, left) of a matrix, leaving out what is beyond its
// edges.
__device__ void start_store(const Panel& panel, const CUtensorMap& matrix, int top, int left) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&matrix),
      "r"(left), "r"(top), "r"(shared_address(panel))
      : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all but the last kPending of this thread's stores have read their panels.
template <int kPending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kPending) : "memory");
}

struct Maps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap c;
};

struct Shared {
  union {
    Stage stages[kStages];
    Panel results[2][2];  // Once the stages have done their work.
  };
  Mbarrier full[kStages];  // A phase ends each time that its stage has been filled.
};

// One thread starts to fill the stage that the given step along k will use. The block's tile of c
// has its corner at (blockIdx.y * kTile, blockIdx.x * kTile).
__device__ void start_stage(Shared& shared, const Maps& maps, int step) {
  // TODO: Tell the stage's barrier what to expect, and start the four loads.
  BLANK;
}

__global__ void __launch_bounds__(kBlockSize, 2)
    product(const __grid_constant__ Maps maps, int steps) {
  extern __shared__ __align__(1024) Shared dynamic_shared[];
  Shared& shared = dynamic_shared[0];
  const int down = threadIdx.x / 32 / 2;  // This warp's place in the block.
  const int across = threadIdx.x / 32 % 2;
  Sums sums = {};

  // TODO: Set up the barriers, and take all the steps, with the next ones on their way.
  BLANK;

  // TODO: Send the sums to c, by way of shared.results.
  BLANK;
}

// Describes a matrix to the TMA, to be moved in swizzled panels.
static CUtensorMap map_of(const half* matrix, int rows, int columns) {
  // The encoder belongs to the driver. Asking the runtime for it saves linking with -lcuda.
  void* encoder = nullptr;
#if CUDART_VERSION >= 12050
  CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encoder, 12000,
                                         cudaEnableDefault));
#else
  CHECK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encoder, cudaEnableDefault));
#endif

  // TODO: Give the sizes, the stride and the box.
  const cuuint64_t sizes[] = {BLANK, BLANK};
  const cuuint64_t strides[] = {BLANK};
  const cuuint32_t box[] = {BLANK, BLANK};

  const cuuint32_t every_element[] = {1, 1};
  CUtensorMap map;
  const CUresult status = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encoder)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, const_cast<half*>(matrix), sizes, strides, box,
      every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  CHECK(status == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue);
  return map;
}

// All three matrices are from cudaMalloc, and lie row by row.
void multiply(const half* a, const half* b, half* c, int m, int n, int k) {
  CHECK(cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  const Maps maps = {map_of(a, m, k), map_of(b, k, n), map_of(c, m, n)};
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  product<<<blocks, kBlockSize, sizeof(Shared)>>>(maps, (k + kPanel - 1) / kPanel);
  CHECK(cudaGetLastError());
}
