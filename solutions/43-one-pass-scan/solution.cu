// Lesson 43: fences and a one-pass scan
//
// Turn an account's n payments into its balance after each, reading and writing every number once:
//
//   balances[i] = payments[0] + ... + payments[i]
//
// Each block scans one tile, which is done for you. You write how it learns what came before.

#include <cuda/atomic>

#include <cstdio>
#include <cstdlib>

// Stops the program when a runtime call fails, and says where and why.
#define CHECK(call) check((call), __LINE__)

static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

constexpr int kBlockSize = 512;
constexpr int kWarps = kBlockSize / 32;
constexpr unsigned kAllLanes = 0xffffffff;

using DeviceAtomic = cuda::atomic_ref<int, cuda::thread_scope_device>;

// What a tile has published so far.
enum Status { kNothing, kOwnSum, kPrefix };

// A tile's notice to the tiles after it. All are zeros when the kernel starts.
struct Notice {
  int status;
  int own_sum;     // Of this tile alone. It may be read once the status is kOwnSum.
  int prefix;      // Of this tile and all before it. It may be read once the status is kPrefix.
  int padding[5];  // A sector for each notice, so that neighbours do not queue for the same one.
};

// One thread of each block calls this. It returns the number of the tile that the block is to scan.
__device__ int take_tile(int* tiles_taken) {
  // TODO: Choose so that every earlier tile belongs to a block that has already started.
  return atomicAdd(tiles_taken, 1);
}

// One thread calls this, with kOwnSum or kPrefix and the sum that goes with it.
__device__ void publish(Notice& notice, Status status, int sum) {
  // TODO: Write the sum and the status, so that whoever sees the status can rely on the sum.
  (status == kPrefix ? notice.prefix : notice.own_sum) = sum;
  DeviceAtomic(notice.status).store(status, cuda::memory_order_release);
}

// The first warp of a block calls this. Lane 0 gets the sum of all the tiles before `tile`.
__device__ int look_back(Notice* notices, int tile) {
  // TODO: Add up earlier tiles' own sums, from the nearest back, until one of them has a prefix.
  const int lane = threadIdx.x;
  int sum = 0;
  for (int nearest = tile - 1; nearest >= 0; nearest -= 32) {
    int status = kNothing;
    int value = 0;
    if (lane <= nearest) {
      Notice& notice = notices[nearest - lane];
      while (status == kNothing) {
        status = DeviceAtomic(notice.status).load(cuda::memory_order_acquire);
      }
      value = status == kPrefix ? notice.prefix : notice.own_sum;
    }
    // The first lane with a prefix has all that the lanes beyond it could add.
    const unsigned with_prefix = __ballot_sync(kAllLanes, status == kPrefix);
    if (with_prefix == 0 || lane < __ffs(with_prefix)) sum += value;
    if (with_prefix != 0) break;
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(kAllLanes, sum, gap);
  return sum;
}

// Returns the sum of `value` over this lane and the lanes before it.
__device__ int warp_scan(int value) {
  for (int gap = 1; gap < 32; gap *= 2) {
    const int earlier = __shfl_up_sync(kAllLanes, value, gap);
    if (threadIdx.x % 32 >= gap) value += earlier;
  }
  return value;
}

// A thread holds kQuads groups of four payments, and a warp holds 32 * kQuads neighbouring groups.
template <int kQuads>
__global__ void __launch_bounds__(kBlockSize)
    scan(const int4* payments, int4* balances, int quads, int* tiles_taken, Notice* notices) {
  __shared__ int tile;
  __shared__ int before_warp[kWarps];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) tile = take_tile(tiles_taken);
  __syncthreads();

  const int first = (tile * kWarps + warp) * 32 * kQuads + lane;
  int4 held[kQuads];
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    held[q] = first + 32 * q < quads ? payments[first + 32 * q] : int4{};
  }

  // Scan within the warp.
  int warp_sum = 0;
#pragma unroll
  for (int4& quad : held) {
    const int quad_sum = quad.x + quad.y + quad.z + quad.w;
    const int so_far = warp_sum + warp_scan(quad_sum);
    quad = {so_far - quad.w - quad.z - quad.y, so_far - quad.w - quad.z, so_far - quad.w, so_far};
    warp_sum = __shfl_sync(kAllLanes, so_far, 31);
  }
  if (lane == 0) before_warp[warp] = warp_sum;
  __syncthreads();

  // The first warp turns each warp's sum into the sum of everything before that warp.
  if (warp == 0) {
    const int own = lane < kWarps ? before_warp[lane] : 0;
    const int so_far = warp_scan(own);
    const int tile_sum = __shfl_sync(kAllLanes, so_far, 31);
    if (lane == 0) publish(notices[tile], kOwnSum, tile_sum);
    const int before_tile = __shfl_sync(kAllLanes, look_back(notices, tile), 0);
    if (lane == 0) publish(notices[tile], kPrefix, before_tile + tile_sum);
    if (lane < kWarps) before_warp[lane] = before_tile + so_far - own;
  }
  __syncthreads();

  const int before = before_warp[warp];
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    const int4 quad = {before + held[q].x, before + held[q].y, before + held[q].z,
                       before + held[q].w};
    if (first + 32 * q < quads) balances[first + 32 * q] = quad;
  }
}

// A test by itself of a tile whose own sum is zero, on notices that the case has made. The second
// warp plays the tiles that have published nothing yet.
__global__ void rehearse(Notice* notices, const int* late_sums, int tile) {
  if (threadIdx.x < 32) {
    const int sum = look_back(notices, tile);
    if (threadIdx.x == 0) publish(notices[tile], kPrefix, sum);
    return;
  }
  for (int late = threadIdx.x - 32; late < tile; late += 32) {
    if (late_sums[late] != 0) publish(notices[late], kOwnSum, late_sums[late]);
  }
}

void test_look_back(Notice* notices, const int* late_sums, int tile) {
  rehearse<<<1, 64>>>(notices, late_sums, tile);
  CHECK(cudaGetLastError());
}

template <int kQuads>
void launch_scan(const int* payments, int* balances, int n, int* scratch) {
  const int tiles = (n / 4 - 1) / (kBlockSize * kQuads) + 1;
  CHECK(cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof(Notice)));
  scan<kQuads><<<tiles, kBlockSize>>>(reinterpret_cast<const int4*>(payments),
                                      reinterpret_cast<int4*>(balances), n / 4, scratch,
                                      reinterpret_cast<Notice*>(scratch) + 1);
  CHECK(cudaGetLastError());
}

// All three arrays are from cudaMalloc. n is a positive multiple of 4, and `scratch` has room for
// n / 16 + 64 ints.
void find_balances(const int* payments, int* balances, int n, int* scratch) {
  // Large tiles look back less often, but a short account needs small ones to fill the card.
  constexpr int kLongAccount = 1 << 21;
  if (n >= kLongAccount) {
    launch_scan<8>(payments, balances, n, scratch);
  } else {
    launch_scan<1>(payments, balances, n, scratch);
  }
}
