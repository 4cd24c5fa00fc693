// Without the promise, the compiler loads the value again.
__global__ void add_twice(const int* in, int* out) {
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
