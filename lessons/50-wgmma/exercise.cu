// Lesson 50: wgmma
//
// c = a x b in `half`, with sums in `float`. c is m x n, a is m x k and b is k x n, and n and k are
// multiples of 8.
//
// The panels come and go as in lesson 49. This time the tensor cores read them straight from shared
// memory. The PTX is wrapped for you: you write `describe`, `start_products` and the kernel's loop.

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

// A panel is 64 x 64 halves. A tile of c is kDown x kAcross panels, and a warpgroup computes one
// row of them.
constexpr int kPanel = 64;
constexpr int kDown = 2;
constexpr int kAcross = 4;
constexpr int kWarpgroup = 128;
constexpr int kBlockSize = kDown * kWarpgroup;

using Panel = half[kPanel * kPanel];

// Where in a Panel the element at (row, column) is kept.
__device__ unsigned swizzled(unsigned row, unsigned column) {
  return row * kPanel + (column ^ (row % 8 * 8));
}

// What one step multiplies: 64 of the depth, for the whole tile.
struct Stage {
  Panel a[kDown];
  Panel b[kAcross];
};
constexpr int kStages = 4;

// PTX names shared memory by 32-bit addresses.
__device__ unsigned shared_address(const void* pointer) {
  return __cvta_generic_to_shared(pointer);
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

// One thread starts to fill `stage` from depth `start`, for the tile at (top, left).
__device__ void start_stage(Stage& stage, Mbarrier& full, const Maps& maps, int top, int left,
                            int start) {
  arrive_expecting(full, sizeof(Stage));
  for (int p = 0; p < kDown; ++p) start_load(stage.a[p], maps.a, top + p * kPanel, start, full);
  for (int p = 0; p < kAcross; ++p) start_load(stage.b[p], maps.b, start, left + p * kPanel, full);
}

// A thread's share of its warpgroup's 64 x 256 sums: four of each fragment of 16 x 8, as in lesson
// 46. Warp w of the group has rows 16w to 16w + 15.
using Sums = float[kAcross * kPanel / 8][4];

// An asm statement must list its registers one by one.
#define FRAGMENT(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define FOUR_FRAGMENTS(j) FRAGMENT(j), FRAGMENT(j + 1), FRAGMENT(j + 2), FRAGMENT(j + 3)
#define ALL_SUMS                                                                                   \
  FOUR_FRAGMENTS(0), FOUR_FRAGMENTS(4), FOUR_FRAGMENTS(8), FOUR_FRAGMENTS(12), FOUR_FRAGMENTS(16), \
      FOUR_FRAGMENTS(20), FOUR_FRAGMENTS(24), FOUR_FRAGMENTS(28)

using Descriptor = unsigned long long;

// The warpgroup starts to add a x b to its sums, where a is 64 x 16 and b is 16 x 256. The five
// flags say: add to the sums, do not negate a, nor b, a's rows run along k, and b's run along n.
__device__ void wgmma(Sums& sums, Descriptor a, Descriptor b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, "
      "%107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, "
      "%118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
      "%128, %129, 1, 1, 1, 0, 1;"
      : ALL_SUMS
      : "l"(a), "l"(b));
}

// Comes before the first wgmma, and again whenever the threads themselves have touched the sums.
__device__ void wgmma_fence(Sums& sums) {
  asm volatile("wgmma.fence.sync.aligned;" : ALL_SUMS::"memory");
}

// Makes a group of the wgmmas since the last commit.
__device__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits for all but the last kPending groups. Naming the sums keeps the compiler from using them
// early.
template <int kPending>
__device__ void wgmma_wait(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned %128;" : ALL_SUMS : "n"(kPending) : "memory");
}

// Describes an operand that begins at `start`, in panels that lie one after another.
__device__ Descriptor describe(const half* start) {
  // TODO: Put together the address, the two offsets and the swizzle.
  return BLANK;
}

// The warpgroup starts to add its row of a stage's product to its sums, as one group.
__device__ void start_products(Sums& sums, const Stage& stage, int down) {
  // TODO: Start a wgmma for each 16 of the depth.
  BLANK;
}

// The warpgroup rounds one panel's worth of its sums to halves, and writes them to `panel`.
__device__ void write_panel(Panel& panel, const Sums& sums, int across) {
  const int row = threadIdx.x % kWarpgroup / 32 * 16 + threadIdx.x % 32 / 4;
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    const float* fragment = sums[8 * across + j];
    for (int pair = 0; pair < 2; ++pair) {
      half* place = &panel[swizzled(row + 8 * pair, 8 * j + threadIdx.x % 4 * 2)];
      *reinterpret_cast<half2*>(place) =
          __floats2half2_rn(fragment[2 * pair], fragment[2 * pair + 1]);
    }
  }
}

struct Shared {
  union {
    Stage stages[kStages];
    Panel results[kDown][kAcross];  // Once the stages have done their work.
  };
  Mbarrier full[kStages];  // A phase ends each time that its stage has been filled.
};

__global__ void __launch_bounds__(kBlockSize, 1)
    product(const __grid_constant__ Maps maps, int steps) {
  extern __shared__ __align__(1024) Shared dynamic_shared[];
  Shared& shared = dynamic_shared[0];
  const int top = blockIdx.y * kDown * kPanel;
  const int left = blockIdx.x * kAcross * kPanel;
  const int down = threadIdx.x / kWarpgroup;  // This warpgroup's row of panels.

  // Has the stage for this step filled, if there is such a step.
  const auto request = [&](int step) {
    if (threadIdx.x != 0 || step >= steps) return;
    const int s = step % kStages;
    start_stage(shared.stages[s], shared.full[s], maps, top, left, step * kPanel);
  };

  if (threadIdx.x == 0) {
    for (Mbarrier& full : shared.full) initialise(full, 1);
    proxy_fence();
  }
  __syncthreads();
  for (int step = 0; step < kStages; ++step) request(step);
  Sums sums = {};

  // TODO: Take all the steps. Afterwards the sums must be ready, and no stage in use.
  BLANK;

#pragma unroll
  for (int p = 0; p < kAcross; ++p) write_panel(shared.results[down][p], sums, p);
  proxy_fence();
  __syncthreads();
  if (threadIdx.x % kWarpgroup == 0) {
    for (int p = 0; p < kAcross; ++p) {
      start_store(shared.results[down][p], maps.c, top + down * kPanel, left + p * kPanel);
    }
    wait_for_stores<0>();
  }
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

  const cuuint64_t sizes[] = {cuuint64_t(columns), cuuint64_t(rows)};
  const cuuint64_t strides[] = {columns * sizeof(half)};
  const cuuint32_t box[] = {kPanel, kPanel};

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
  const dim3 blocks((n - 1) / (kAcross * kPanel) + 1, (m - 1) / (kDown * kPanel) + 1);
  product<<<blocks, kBlockSize, sizeof(Shared)>>>(maps, (k + kPanel - 1) / kPanel);
  CHECK(cudaGetLastError());
}
