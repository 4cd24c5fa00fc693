// An empty bin is given a mean of 0.
__global__ void mean(const int* sum, const int* count, int* result) {
  *result = *count == 0 ? 0 : *sum / *count;
}

int main() {
  int* numbers;
  cudaMalloc(&numbers, 3 * sizeof(int));
  cudaMemset(numbers, 0, 3 * sizeof(int));
  mean<<<1, 1>>>(numbers, numbers + 1, numbers + 2);
  cudaFree(numbers);
}
