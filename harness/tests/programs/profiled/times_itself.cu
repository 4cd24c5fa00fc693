// Four versions of RMSNorm, from worst to best, timed by events. Then two kernels that time
// themselves with clock64(), of which the first has bank conflicts.
#include <cstdio>

constexpr int ROWS = 256, WIDTH = 1024;

__device__ void normalise_row(const float* in, float* out) {
  float sum = 0;
  for (int i = 0; i < WIDTH; ++i) sum += in[i] * in[i];
  for (int i = 0; i < WIDTH; ++i) out[i] = in[i] * rsqrtf(sum / WIDTH + 1e-5f);
}

__global__ void thread_per_row(const float* in, float* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  normalise_row(in + row * WIDTH, out + row * WIDTH);
}

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

__global__ void warp_per_row(const float* in, float* out) {
  const int first = blockIdx.x * WIDTH;
  float sum = 0;
  for (int i = threadIdx.x; i < WIDTH; i += blockDim.x) sum += in[first + i] * in[first + i];
  sum = warp_sum(sum);
  for (int i = threadIdx.x; i < WIDTH; i += blockDim.x)
    out[first + i] = in[first + i] * rsqrtf(sum / WIDTH + 1e-5f);
}

__global__ void block_per_row(const float4* in, float4* out) {
  __shared__ float sums[8];
  const float4 v = in[blockIdx.x * 256 + threadIdx.x];
  const float mine = warp_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = mine;
  __syncthreads();
  float sum = 0;
  for (const float part : sums) sum += part;
  const float scale = rsqrtf(sum / WIDTH + 1e-5f);
  out[blockIdx.x * 256 + threadIdx.x] = {v.x * scale, v.y * scale, v.z * scale, v.w * scale};
}

__global__ void read_shared(int stride, float* out, long long* cycles) {
  __shared__ volatile float words[1024];
  words[threadIdx.x] = 1;
  __syncthreads();
  const long long start = clock64();
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += words[(threadIdx.x * stride + i) % 1024];
  const long long end = clock64();
  out[threadIdx.x] = sum;
  if (threadIdx.x == 0) *cycles = end - start;
}

template <class Launch>
void print_microseconds(Launch launch) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  launch();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  std::printf("%.1f\n", milliseconds * 1000);
}

int main() {
  float *in, *out;
  long long* cycles;
  cudaMalloc(&in, ROWS * WIDTH * sizeof(float));
  cudaMalloc(&out, ROWS * WIDTH * sizeof(float));
  cudaMallocManaged(&cycles, sizeof *cycles);
  cudaMemset(in, 0, ROWS * WIDTH * sizeof(float));
  print_microseconds([&] { thread_per_row<<<1, ROWS>>>(in, out); });
  print_microseconds([&] { thread_per_row<<<ROWS / 32, 32>>>(in, out); });
  print_microseconds([&] { warp_per_row<<<ROWS, 32>>>(in, out); });
  print_microseconds([&] { block_per_row<<<ROWS, 256>>>((float4*)in, (float4*)out); });
  for (const int stride : {32, 1}) {
    read_shared<<<1, 1024>>>(stride, out, cycles);
    cudaDeviceSynchronize();
    std::printf("%lld\n", *cycles);
  }
  cudaFree(in);
  cudaFree(out);
  cudaFree(cycles);
}
