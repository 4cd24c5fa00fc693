// Mistake: the elapsed time is asked for without waiting for the second event, so it may not be ready.
#include <cstdio>

__global__ void work(float *v) {
  for (int i = 0; i < 2000; i++) v[threadIdx.x] = i;
}

int main() {
  float ms = -1, *v;
  cudaEvent_t start, stop;
  cudaMalloc(&v, 32 * sizeof(float));
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  work<<<1, 32>>>(v);
  cudaEventRecord(stop);
#ifdef FIXED
  cudaEventSynchronize(stop);
#endif
  cudaEventElapsedTime(&ms, start, stop); // <-- here
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaFree(v);
  puts(ms >= 0 ? "result: ok" : "result: wrong");
}
// finding: host-race
