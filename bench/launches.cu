// Launches a small kernel 10,000 times, and prints the time until the last has ended. With the
// argument `wait`, the host waits after each.

#include <chrono>
#include <cstdio>

constexpr int kLaunches = 10'000;
constexpr int kThreads = 32;

__global__ void increment(int* cells) { ++cells[threadIdx.x]; }

int main(int argc, char**) {
  int* cells = nullptr;
  cudaMalloc(&cells, kThreads * sizeof(int));
  cudaMemset(cells, 0, kThreads * sizeof(int));

  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kLaunches; ++i) {
    increment<<<1, kThreads>>>(cells);
    if (argc > 1) cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  int first = 0;
  cudaMemcpy(&first, cells, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(cells);
  std::printf("seconds %.6f\n", elapsed.count());
  return first == kLaunches ? 0 : 1;
}
