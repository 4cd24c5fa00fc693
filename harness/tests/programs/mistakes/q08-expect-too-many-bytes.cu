// flags: -gencode=arch=compute_90a,code=sm_90a
// The barrier expects the whole array, and a row is shorter.
#include "../hopper.h"

#ifdef FIXED
#define BYTES 256
#else
#define BYTES sizeof tile
#endif

__global__ void copy_rows(const int* in, int* out) {
  __shared__ __align__(128) int tile[68];
  __shared__ u64 full;
  if (threadIdx.x == 0) init(full, 1);
  __syncthreads();
  for (int row = 0; row < 4; row++) {
    if (threadIdx.x == 0) {
      expect(full, BYTES); // <-- here
      BULK_LOAD(tile, in + 64 * row, 256, full);
    }
    wait(full, row % 2); // <-- here
    out[64 * row + threadIdx.x] = tile[threadIdx.x];
    __syncthreads();
  }
}

int main() {
  const std::vector<int> in = numbers<int>(256, 1, 99);
  int *d_in = upload(in), *d_out = zeros<int>(256);
  copy_rows<<<1, 64>>>(d_in, d_out);
  const std::vector<int> out = take(d_out, 256);
  CK(cudaFree(d_in));
  printf("result: %s\n", out == in ? "ok" : "wrong");
}
// finding: deadlock
