// Lesson 20: cooperative groups
//
// Stack 16 exposures of the night sky into one picture, in a single launch. First a tile of 16
// threads finds each pixel's median reading. Then, once the brightest median of all is known, the
// whole grid scales the picture so that this pixel is white.

#include <cooperative_groups.h>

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

constexpr int kExposures = 16;
constexpr int kBlockSize = 128;
constexpr int kTilesPerBlock = kBlockSize / kExposures;

using Tile = cg::thread_block_tile<kExposures>;

struct Sky {
  const unsigned short* readings;  // For each pixel in turn, its kExposures readings.
  int* medians;                    // One for each pixel.
  int* brightest;                  // One number: the largest median.
  unsigned char* picture;          // One for each pixel.
  int pixels;
};

// Looks at all kExposures values, and says whether values[k] would be in the middle if they were
// sorted. Ties go by position, so this is true for exactly one k.
__device__ bool is_median(const int* values, int k) {
  const int value = values[k];
  int before = 0;
  for (int j = 0; j < k; ++j) before += values[j] <= value;
  for (int j = k + 1; j < kExposures; ++j) before += values[j] < value;
  return before == kExposures / 2;
}

// Called by all the threads of a tile, with the same pixel. `row` is room for kExposures ints in
// shared memory. It is this tile's own, and the tile uses it again for its next pixel.
__device__ void stack_pixel(const Tile& tile, int* row, Sky sky, int pixel) {
  // TODO: Gather the pixel's readings in `row`, store their median, and raise *sky.brightest to it.
  const int k = tile.thread_rank();
  row[k] = sky.readings[pixel * kExposures + k];
  tile.sync();
  if (is_median(row, k)) {
    sky.medians[pixel] = row[k];
    atomicMax(sky.brightest, row[k]);
  }
  tile.sync();
}

__global__ void stack(Sky sky) {
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  const Tile tile = cg::tiled_partition<kExposures>(block);

  __shared__ int rows[kTilesPerBlock][kExposures];
  // TODO: Which of its block's tiles is this?
  const int tile_in_block = tile.meta_group_rank();

  const int tiles = gridDim.x * kTilesPerBlock;
  for (int p = blockIdx.x * kTilesPerBlock + tile_in_block; p < sky.pixels; p += tiles) {
    stack_pixel(tile, rows[tile_in_block], sky, p);
  }

  // TODO: When *sky.brightest is final, set every pixel of the picture to 255 * median / brightest.
  grid.sync();
  for (int p = grid.thread_rank(); p < sky.pixels; p += grid.num_threads()) {
    sky.picture[p] = 255 * sky.medians[p] / *sky.brightest;
  }
}

// How many blocks of `stack` this GPU can hold at the same time.
int blocks_that_fit() {
  int device = 0;
  int processors = 0;
  int blocks_each = 0;
  CHECK(cudaGetDevice(&device));
  CHECK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device));
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, stack, kBlockSize, 0));
  return processors * blocks_each;
}

// The pointers in `sky` are device pointers. The caller allows up to `max_blocks` blocks.
void stack_exposures(Sky sky, int max_blocks) {
  CHECK(cudaMemset(sky.brightest, 0, sizeof(int)));
  const int blocks = min(max_blocks, blocks_that_fit());

  // TODO: Run stack on `blocks` blocks of kBlockSize threads, so that they can wait for each other.
  void* arguments[] = {&sky};
  CHECK(cudaLaunchCooperativeKernel((void*)stack, blocks, kBlockSize, arguments));
}
