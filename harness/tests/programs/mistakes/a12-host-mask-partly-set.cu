// Mistake: a host mask comes from malloc and only its marked cells are written. The rest is
// whatever the heap held; all of it is uploaded, and the kernel branches on every cell.
#include <cstdio>
#include <cstdlib>

constexpr int kSeats = 256;

__global__ void countTaken(const int *taken, int *total) {
  if (taken[threadIdx.x] != 0) atomicAdd(total, 1); // <-- here
}

static int takenSeats(int every) {
#ifdef FIXED
  int *mask = static_cast<int *>(std::calloc(kSeats, sizeof(int)));
#else
  int *mask = static_cast<int *>(std::malloc(kSeats * sizeof(int))); // <-- here
#endif
  for (int s = 0; s < kSeats; s += every) mask[s] = 1;
  int *dMask, *dTotal, total = 0;
  cudaMalloc(&dMask, kSeats * sizeof(int));
  cudaMalloc(&dTotal, sizeof(int));
  cudaMemset(dTotal, 0, sizeof(int));
  cudaMemcpy(dMask, mask, kSeats * sizeof(int), cudaMemcpyHostToDevice); // <-- here
  countTaken<<<1, kSeats>>>(dMask, dTotal);
  cudaMemcpy(&total, dTotal, sizeof total, cudaMemcpyDeviceToHost);
  cudaFree(dMask);
  cudaFree(dTotal);
  std::free(mask);
  return total;
}

int main() {
  const int matinee = takenSeats(2), evening = takenSeats(8);
  std::printf("result: %s\n", matinee == kSeats / 2 && evening == kSeats / 8 ? "ok" : "wrong");
}
// finding: uninitialised-read
