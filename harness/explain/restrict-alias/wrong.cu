// `in` and `out` are one array, so the second read may not see the write.
__global__ void add_twice(const int* __restrict__ in, int* __restrict__ out) {
  *out = *in + 1;
  *out = *in + 1;
}

int main() {
  int* value;
  cudaMalloc(&value, sizeof(int));
  cudaMemset(value, 0, sizeof(int));
  add_twice<<<1, 1>>>(value, value);
  cudaFree(value);
}
