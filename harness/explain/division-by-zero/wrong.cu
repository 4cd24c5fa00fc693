// An empty bin has no mean.
__global__ void mean(const int* sum, const int* count, int* result) { *result = *sum / *count; }

int main() {
  int* numbers;
  cudaMalloc(&numbers, 3 * sizeof(int));
  cudaMemset(numbers, 0, 3 * sizeof(int));
  mean<<<1, 1>>>(numbers, numbers + 1, numbers + 2);
  cudaFree(numbers);
}
