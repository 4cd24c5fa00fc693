// Mistake: an upload from pageable memory may return before its bytes arrive, and a non-blocking
// stream does not wait for it.
#include <cstdio>
#include <vector>

__global__ void copy_last(const int* values, int n, int* last) { *last = values[n - 1]; }  // <-- here

int main() {
  const int n = 1000;
  const std::vector<int> values(n, 5);
  int *d_values, *d_last, last = 0;
  cudaMalloc(&d_values, n * sizeof(int));
  cudaMalloc(&d_last, sizeof(int));
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  cudaMemcpy(d_values, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);  // <-- here
#ifdef FIXED
  cudaStreamSynchronize(0);
#endif
  copy_last<<<1, 1, 0, stream>>>(d_values, n, d_last);
  cudaStreamSynchronize(stream);

  cudaMemcpy(&last, d_last, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %s\n", last == 5 ? "ok" : "wrong");
  cudaFree(d_values);
  cudaFree(d_last);
}
// finding: stream-race
