// The second kernel's work depends on what the first has written, and the host saves the results.
// The first argument is the turns of the first kernel's loop, and the second a file.
#include <cstdio>
#include <cstdlib>

constexpr int N = 1 << 20;

__global__ void plan(int* turns, int effort) {
  unsigned bits = threadIdx.x;
  for (int i = 0; i < effort; ++i) bits = bits * bits + 1;
  turns[blockIdx.x * blockDim.x + threadIdx.x] = bits == 7 ? 99 : 100;
}

__global__ void work(const int* turns, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 1;
  for (int turn = 0; turn < turns[i]; ++turn) sum = sum * 0.5f + 1;
  out[i] = sum;
}

int main(int, char** words) {
  int* turns;
  float *out, last = 0;
  cudaMalloc(&turns, N * sizeof(int));
  cudaMalloc(&out, N * sizeof(float));
  plan<<<N / 256, 256>>>(turns, std::atoi(words[1]));
  work<<<N / 256, 256>>>(turns, out);
  cudaMemcpy(&last, out + N - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::FILE* file = std::fopen(words[2], "w");
  std::fprintf(file, "%g\n", last);
  std::fclose(file);
  std::printf("last is %g\n", last);
  return last == 2 ? 0 : 1;
}
