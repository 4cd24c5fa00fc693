// Manual (technical specifications): a block has at most 1024 threads, whatever __launch_bounds__
// says; so the launch is refused.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

__global__ void __launch_bounds__(2048) k() {}

int main() {
  k<<<1, dim3(64, 32)>>>();
  printf("%s\n", N(cudaGetLastError()));
}
