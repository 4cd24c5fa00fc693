// The host waits for the kernel before it reads the clock again.
#include <chrono>
#include <cstdio>

__global__ void work() {}

int main() {
  const auto start = std::chrono::steady_clock::now();
  work<<<1, 1>>>();
  cudaDeviceSynchronize();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  printf("%f seconds\n", time.count());
}
