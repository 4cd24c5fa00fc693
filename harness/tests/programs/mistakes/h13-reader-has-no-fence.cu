// Mistake: the writer fences before it raises the flag, but the reader does not fence after seeing
// it, so its plain read may be served from before the write.
#include <cstdio>

__device__ int ready;

__global__ void hand_over(int *parcel, int *received) {
  if (blockIdx.x == 0) {
    *parcel = 42; // <-- here
    __threadfence();
    atomicExch(&ready, 1);
  } else {
    while (atomicAdd(&ready, 0) == 0) {}
#ifdef FIXED
    __threadfence();
#endif
    *received = *parcel; // <-- here
  }
}

int main() {
  int *d, received = 0;
  cudaMalloc(&d, 2 * sizeof(int));
  cudaMemset(d, 0, 2 * sizeof(int));
  hand_over<<<2, 1>>>(d, d + 1);
  cudaMemcpy(&received, d + 1, sizeof received, cudaMemcpyDeviceToHost);
  cudaFree(d);
  std::printf("result: %s\n", received == 42 ? "ok" : "wrong");
}
// warning: missing-fence
