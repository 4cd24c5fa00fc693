// This times the launch, and not the kernel.
#include <chrono>
#include <cstdio>

__global__ void work() {}

int main() {
  const auto start = std::chrono::steady_clock::now();
  work<<<1, 1>>>();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  printf("%f seconds\n", time.count());
}
