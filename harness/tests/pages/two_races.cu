// Two kernels, each with a race that has nothing to do with the other's.
__global__ void reverse(int* values) { values[threadIdx.x] = values[63 - threadIdx.x] + 1; }

__global__ void count(int* total) { *total += threadIdx.x; }

int main() {
  int* values = nullptr;
  int* total = nullptr;
  cudaMalloc(&values, 64 * sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(values, 0, 64 * sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  reverse<<<1, 64>>>(values);
  count<<<1, 64>>>(total);
  cudaFree(values);
  cudaFree(total);
}
