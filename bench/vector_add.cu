// Adds two vectors of the length given as its argument, and checks the sum. It prints the time
// from launch to completion.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kBlock = 256;

__global__ void add(const float* a, const float* b, float* c, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
  int count = argc == 2 ? std::atoi(argv[1]) : 0;
  if (count <= 0) {
    std::fprintf(stderr, "usage: vector_add COUNT\n");
    return 2;
  }
  std::vector<float> a(count), b(count), c(count);
  for (int i = 0; i < count; ++i) {
    a[i] = i % 1009;
    b[i] = i % 13 + 1;
  }

  size_t bytes = count * sizeof(float);
  float *device_a, *device_b, *device_c;
  cudaMalloc(&device_a, bytes);
  cudaMalloc(&device_b, bytes);
  cudaMalloc(&device_c, bytes);
  cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice);

  auto start = std::chrono::steady_clock::now();
  add<<<(count + kBlock - 1) / kBlock, kBlock>>>(device_a, device_b, device_c, count);
  cudaDeviceSynchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  cudaMemcpy(c.data(), device_c, bytes, cudaMemcpyDeviceToHost);
  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_c);

  for (int i = 0; i < count; ++i) {
    if (c[i] != a[i] + b[i]) {
      std::fprintf(stderr, "wrong at element %d\n", i);
      return 1;
    }
  }
  std::printf("seconds %.6f\n", elapsed.count());
}
