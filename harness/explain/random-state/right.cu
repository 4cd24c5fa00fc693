// The advanced state goes back to memory.
#include <curand_kernel.h>

__device__ curandStatePhilox4_32_10_t state;
__device__ float drawn;

__global__ void seed() { curand_init(2024, 0, 0, &state); }

__global__ void draw() {
  curandStatePhilox4_32_10_t copy = state;
  drawn = curand_uniform(&copy);
  state = copy;
}

int main() {
  seed<<<1, 1>>>();
  draw<<<1, 1>>>();
  draw<<<1, 1>>>();
  cudaDeviceSynchronize();
}
