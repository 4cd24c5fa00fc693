// Mistake: cudaMemcpy is trusted to wait for a kernel, but that kernel is in a non-blocking stream.
#include <cstdio>

__global__ void fill(int* v) {
  v[threadIdx.x] = 9;  // <-- here
}

int main() {
  int host[64], *v;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&v, sizeof host);
  fill<<<1, 64, 0, stream>>>(v);  // <-- here
#ifdef FIXED
  cudaStreamSynchronize(stream);
#endif
  cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);  // <-- here
  cudaStreamDestroy(stream);
  cudaFree(v);
  puts(host[63] == 9 ? "result: ok" : "result: wrong");
}
// finding: stream-race
