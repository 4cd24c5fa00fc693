// The host chooses the size, and the kernel asks what it was.
__global__ void report(int* sizes) { sizes[threadIdx.x] = blockDim.x; }

int main() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  const int block_size = card.major >= 7 ? 64 : 32;
  int* sizes;
  cudaMalloc(&sizes, 64 * sizeof(int));
  report<<<1, block_size>>>(sizes);
  cudaFree(sizes);
}
