// A kernel for each limiter, and most of the faults that the profiler has advice for. A comment
// names the advice that its line must get.
#include <cstdio>

constexpr int N = 1 << 23, SIDE = 2048;

__device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void streams(const float4* in, float4* out) { out[thread_number()] = in[thread_number()]; }

__global__ void scatters(const float* in, float* out) {
  const int i = thread_number();
  out[i % SIDE * (N / SIDE) + i / SIDE] = in[i];  // coalesce
}

__global__ void conflicts(float* out) {
  __shared__ volatile float tile[32 * 32];
  for (int i = threadIdx.x; i < 32 * 32; i += blockDim.x) tile[i] = i;
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += tile[threadIdx.x % 32 * 32 + i];  // bank-conflicts
  out[thread_number()] = sum;
}

__global__ void queues(const float* in, float* total) {
  atomicAdd(total, in[thread_number()]);  // combine-atomics
}

// Its atomics are as many, and each block has cells of its own.
__global__ void spreads(const float* in, float* totals) {
  atomicAdd(&totals[thread_number() / 32], in[thread_number()]);
}

__global__ void lonely(const float* in, float* out, int count) {  // more-blocks
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = in[i];
}

__global__ void crumbs(float* out) { out[thread_number()] = 1; }  // larger-blocks

__global__ void doubles(float* out, double factor) {
  double a = threadIdx.x, b = 1, c = 2, d = 3;
#pragma unroll 25
  for (int i = 0; i < 200; ++i) a = a * factor + 1, b = b * factor + a, c = c * factor + b, d = d * factor + c;  // single-precision
  out[thread_number()] = d;
}

__global__ void diverges(float* out, float factor) {
  float a = threadIdx.x, b = 1;
  const int turns = threadIdx.x % 32 == 0 ? 500 : 1;
  for (int i = 0; i < turns; ++i) a = a * factor + 1, b = b * factor + a;  // divergence
  out[thread_number()] = b;
}

__global__ void reaches_host(const float* in, float* out) {
  out[thread_number()] = in[thread_number()];  // copy-to-device
}

__global__ void tiny(float* out) { *out = 1; }  // fewer-launches

__global__ void grows(const float* in, float* out, int count) {
  float sum = 0;
  for (int i = 0; i < count && in[threadIdx.x] == 0; ++i) sum = sum * 0.5f + 1;
  out[thread_number()] = sum;
}

int main() {
  float *in, *out, *pinned;
  cudaMalloc(&in, N * sizeof(float));
  cudaMalloc(&out, N * sizeof(float));
  cudaMallocHost(&pinned, N / 8 * sizeof(float));
  cudaMemset(in, 0, N * sizeof(float));
  for (int i = 0; i < 302; ++i) grows<<<32, 32>>>(in, out, i < 300 ? 1000 : 100000);
  streams<<<N / 4 / 256, 256>>>((float4*)in, (float4*)out);
  scatters<<<N / 256, 256>>>(in, out);
  conflicts<<<N / 256, 256>>>(out);
  queues<<<N / 256, 256>>>(in, out);
  spreads<<<N / 256, 256>>>(in, out);
  lonely<<<1, 256>>>(in, out, N);
  crumbs<<<N / 8, 8>>>(out);
  doubles<<<N / 256, 256>>>(out, 0.5);
  diverges<<<N / 256, 256>>>(out, 0.5f);
  reaches_host<<<N / 8 / 256, 256>>>(pinned, out);
  for (int i = 0; i < 100; ++i) tiny<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  std::puts("the results are wrong");
}
