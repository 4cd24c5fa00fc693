// Kernels whose time depends on what ptxas may reorder, and on atomics that are loops.

// Each exact root and quotient has a branch in it, so the turns of the loop cannot overlap.
__global__ void divides(const float* in, float* out) {
  float sum = 0;
  for (int i = 0; i < 4096; ++i) sum += in[i] / sqrtf(in[i] + threadIdx.x + 1);
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// The loads are from other words than the stores before them, so they need not wait for those.
__global__ void scans_alone(const float* in, float* out) {
  __shared__ float words[4096];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) words[i] = in[i];
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int i = 1; i < 4096; ++i) words[i] += words[i - 1];
  }
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = words[threadIdx.x * 16];
}

__global__ void adds_in_shared(const float* in, float* out) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void fill(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

int main() {
  constexpr int kThreads = 256, kBlocks = 8192;
  float *in, *out;
  cudaMalloc(&in, 4096 * sizeof(float));
  cudaMalloc(&out, kBlocks * kThreads * sizeof(float));
  fill<<<4096 / kThreads, kThreads>>>(in);
  divides<<<128, kThreads>>>(in, out);
  scans_alone<<<kBlocks, kThreads>>>(in, out);
  adds_in_shared<<<kBlocks, kThreads>>>(in, out);
  cudaDeviceSynchronize();
  cudaFree(in);
  cudaFree(out);
}
