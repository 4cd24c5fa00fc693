// Kernels whose machine code is far from their PTX. machine_code.tsv has the instructions that
// Nsight Compute counted for each on an H100, from nvcc 13.0 with -arch=compute_80 -code=sm_90.
#include <cstdint>

constexpr int kBlocks = 64;
constexpr int kThreads = 128;
constexpr int kTurns = 203;
constexpr int kCount = kBlocks * kThreads * kTurns;

__device__ int own_index() { return blockIdx.x * kThreads + threadIdx.x; }

// ptxas unrolls it again, and leaves shorter loops for the last turns.
__global__ void unrolled(const int* in, int* out, int count) {
  int sum = 0;
  for (int i = own_index(); i < count; i += kBlocks * kThreads) sum += in[i];
  out[own_index()] = sum;
}

// Each has a slow path that these numbers never take.
__global__ void slow_paths(float* out, int turns) {
  float single = 2 + threadIdx.x;
  double twice = single;
  for (int i = 0; i < turns; ++i) {
    single = sqrtf(single) + 7 / single;
    twice = 1 + 3 / twice;
  }
  out[own_index()] = single + static_cast<float>(twice);
}

// Rounding towards zero has no quick path, so its routine is always called.
__global__ void only_a_routine(float* out, int turns) {
  float x = __fdiv_rz(7.0f, 2.0f + threadIdx.x);
  for (int i = 0; i < turns; ++i) x = x * x * 0.25f + 0.5f;
  out[own_index()] = x;
}

__global__ void routine(std::int64_t* out, std::int64_t large, int turns) {
  std::int64_t sum = 0;
  for (int i = 0; i < turns; ++i) sum += large / (own_index() + i + 1);
  out[own_index()] = sum;
}

__noinline__ __device__ unsigned scramble(unsigned x) { return (x ^ x >> 15) * 0x2c1b3c6d + 1; }

__global__ void calls(int* out, int turns) {
  unsigned x = own_index();
  for (int i = 0; i < turns; ++i) x = scramble(x);
  out[own_index()] = static_cast<int>(x);
}

__global__ void table(const int* in, int* out, int turns) {
  int x = own_index();
  for (int i = 0; i < turns; ++i) {
    switch ((i + blockIdx.x) % 7) {
      case 0:
        x += in[i];
        break;
      case 1:
        x ^= in[x & 255];
        break;
      case 2:
        out[own_index()] = x;
        break;
      case 3:
        x = __popc(x) + in[2 * i];
        break;
      case 4:
        x = __shfl_xor_sync(0xffffffff, x, 1);
        break;
      default:
        x = x % 1000 + 1;
    }
  }
  out[own_index()] = x;
}

// The body is issued in every turn, though it is seldom wanted.
__global__ void predicated(const int* in, int* out, int turns) {
  for (int i = 0; i < turns; ++i) {
    if (in[i] == 1 || i == 100) out[own_index() + i] = 3 * i + 1;
  }
}

__global__ void __launch_bounds__(1024, 2) spills(const float* in, float* out, int turns) {
  float sums[48] = {};
#pragma unroll 1
  for (int i = 0; i < turns; ++i) {
    const float x = in[i];
#pragma unroll
    for (int k = 0; k < 48; ++k) sums[k] = sums[k] * x + static_cast<float>(k);  // spills
  }
#pragma unroll
  for (int k = 0; k < 48; ++k) out[k * kBlocks * kThreads + own_index()] = sums[k];
}

template <class T>
T* zeros() {
  T* array = nullptr;
  cudaMalloc(&array, kCount * sizeof(T));
  cudaMemset(array, 0, kCount * sizeof(T));
  return array;
}

int main() {
  unrolled<<<kBlocks, kThreads>>>(zeros<int>(), zeros<int>(), kCount);
  slow_paths<<<kBlocks, kThreads>>>(zeros<float>(), kTurns);
  only_a_routine<<<kBlocks, kThreads>>>(zeros<float>(), 10 * kTurns);
  routine<<<kBlocks, kThreads>>>(zeros<std::int64_t>(), std::int64_t{1} << 50, kTurns);
  calls<<<kBlocks, kThreads>>>(zeros<int>(), kTurns);
  table<<<kBlocks, kThreads>>>(zeros<int>(), zeros<int>(), kTurns);
  predicated<<<kBlocks, kThreads>>>(zeros<int>(), zeros<int>(), kTurns);
  spills<<<kBlocks, kThreads>>>(zeros<float>(), zeros<float>(), kTurns);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
