// Mistake: one host thread sleeps, and takes it that another's kernel has ended meanwhile.
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
__global__ void doubleAll(int* values) { values[threadIdx.x] *= 2; }  // <-- here

int main() {
  int* values;
  cudaMalloc(&values, 64 * sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  std::thread filler([&] {
    fill<<<1, 64, 0, first>>>(values);
    cudaStreamSynchronize(first);
  });
#ifdef FIXED
  filler.join();
#else
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
#endif
  doubleAll<<<1, 64, 0, second>>>(values);
  cudaStreamSynchronize(second);
  if (filler.joinable()) filler.join();

  int last = 0;
  cudaMemcpy(&last, values + 63, sizeof last, cudaMemcpyDeviceToHost);
  cudaFree(values);
  std::printf("result: %s\n", last == 126 ? "ok" : "wrong");
}
// finding: stream-race
