// Three kernels as a beginner writes them, with no shared memory: untuned NAME SIDE [STEPS].
// Each is timed from its first launch to its completion.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

constexpr int kTile = 16;
constexpr int kBlock = 256;
constexpr int kBins = 256;

__global__ void product(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void stencil(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  out[i] = 0.25f * (in[i - n] + in[i - 1] + in[i + 1] + in[i + n]);
}

__global__ void histogram(const float* in, int* bins, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[(int)in[i]], 1);
}

int main(int count, char** arguments) {
  std::string name = arguments[1];
  int n = std::atoi(arguments[2]);
  int steps = count > 3 ? std::atoi(arguments[3]) : 1;
  std::vector<float> values(n * n);
  for (size_t i = 0; i < values.size(); ++i) values[i] = (i * 2654435761u >> 13) % kBins;
  size_t bytes = values.size() * sizeof(float);

  float *a, *b, *c;
  int* bins;
  for (float** array : {&a, &b, &c}) {
    cudaMalloc(array, bytes);
    cudaMemcpy(*array, values.data(), bytes, cudaMemcpyHostToDevice);
  }
  cudaMalloc(&bins, kBins * sizeof(int));
  cudaMemset(bins, 0, kBins * sizeof(int));
  cudaDeviceSynchronize();

  dim3 tiles(n / kTile, n / kTile), tile(kTile, kTile);
  auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    if (name == "product") product<<<tiles, tile>>>(a, b, c, n);
    if (name == "histogram") histogram<<<n * n / kBlock, kBlock>>>(a, bins, n * n);
    if (name != "stencil") continue;
    stencil<<<tiles, tile>>>(c, a, n);
    std::swap(a, c);
  }
  cudaDeviceSynchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  std::vector<int> counts(kBins);
  cudaMemcpy(values.data(), c, bytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(counts.data(), bins, kBins * sizeof(int), cudaMemcpyDeviceToHost);
  for (float* array : {a, b, c}) cudaFree(array);
  cudaFree(bins);

  double checksum = 0;
  for (size_t i = 0; i < values.size(); ++i) checksum += values[i] * double(i % 11 + 1);
  for (int bin = 0; bin < kBins; ++bin) checksum += counts[bin] * double(bin);
  std::printf("seconds %.6f\nchecksum %.17g\n", elapsed.count(), checksum);
}
