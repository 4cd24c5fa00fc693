// The kernel sees a block of 64, and the launch one of 32.
#if __CUDA_ARCH__ >= 700
constexpr int kBlockSize = 64;
#else
constexpr int kBlockSize = 32;
#endif

__global__ void report(int* sizes) { sizes[threadIdx.x] = kBlockSize; }

int main() {
  int* sizes;
  cudaMalloc(&sizes, 64 * sizeof(int));
  report<<<1, kBlockSize>>>(sizes);
  cudaFree(sizes);
}
