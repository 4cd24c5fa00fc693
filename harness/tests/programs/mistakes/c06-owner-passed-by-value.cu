// Mistake: an owning buffer is passed to a kernel by value. The launch's copy is destroyed
// on the host and frees the memory that the original goes on using.
#include <cstdio>

struct Buffer {
  int* data;
  explicit Buffer(int n) { cudaMalloc(&data, n * sizeof(int)); }
  ~Buffer() { cudaFree(data); }  // <-- here
};

#ifdef FIXED
__global__ void count(int* data) { data[threadIdx.x] = threadIdx.x; }
#else
__global__ void count(Buffer b) { b.data[threadIdx.x] = threadIdx.x; }  // <-- here
#endif

int main() {
  int host[32] = {};
  Buffer b(32);
#ifdef FIXED
  count<<<1, 32>>>(b.data);
#else
  count<<<1, 32>>>(b);  // <-- here
#endif
  cudaMemcpy(host, b.data, sizeof host, cudaMemcpyDeviceToHost);  // <-- here
  puts(host[31] == 31 ? "result: ok" : "result: wrong");
}
// finding: use-after-free
