// Mistake: the column is multiplied by sizeof although the row pointer is already typed,
// so the kernel strays into the padding of each row.
#include <cstdio>

struct Range { unsigned char min, max; };

__global__ void reset(Range *cells, size_t pitch) {
  Range *row = (Range *)((char *)cells + blockIdx.x * pitch);
#ifdef FIXED
  Range *cell = row + threadIdx.x;
#else
  Range *cell = row + threadIdx.x * sizeof(Range); // <-- here
#endif
  cell->min = 3;   // <-- here
  cell->max = 200; // <-- here
}

int main() {
  const int w = 50, h = 6;
  Range host[h][w], *cells;
  size_t pitch;
  cudaMallocPitch(&cells, &pitch, sizeof host[0], h);
  cudaMemset2D(cells, pitch, 0, sizeof host[0], h);
  reset<<<h, w>>>(cells, pitch);
  cudaMemcpy2D(host, sizeof host[0], cells, pitch, sizeof host[0], h, cudaMemcpyDeviceToHost);
  cudaFree(cells);
  puts(host[5][49].max == 200 ? "result: ok" : "result: wrong");
}
// finding: pitch-padding
