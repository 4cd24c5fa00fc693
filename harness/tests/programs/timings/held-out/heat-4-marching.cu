// A seven-point heat step on a 384 x 256 x 256 grid: each thread marches through 16 planes, keeping
// its column in registers.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int NX = 384, NY = 256, NZ = 256, PLANE = NX * NY;
constexpr int BX = 64, BY = 4, STEPS = 16;

__global__ void measured(const float* __restrict__ in, float* __restrict__ out) {
  int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
  if (x == 0 || y == 0 || x == NX - 1 || y == NY - 1) return;
  int from = blockIdx.z * STEPS, first = max(from, 1), end = min(from + STEPS, NZ - 1);
  int i = first * PLANE + y * NX + x;
  float below = in[i - PLANE], here = in[i];
#pragma unroll 4
  for (int z = first; z < end; ++z, i += PLANE) {
    float above = in[i + PLANE];
    float around = in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX] + below + above;
    out[i] = 0.4f * here + 0.1f * around;
    below = here;
    here = above;
  }
}

int main() {
  auto in = random_floats(PLANE * NZ, 0, 1);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(PLANE * NZ);

  measured<<<dim3(NX / BX, NY / BY, NZ / STEPS), dim3(BX, BY)>>>(d_in, d_out);
  bool ok = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  for (int s = 0; s < 32 && ok; ++s) {
    int x = 1 + next_random() % (NX - 2), y = 1 + next_random() % (NY - 2);
    int z = 1 + next_random() % (NZ - 2), i = z * PLANE + y * NX + x;
    double around = in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX] + in[i - PLANE] + in[i + PLANE];
    ok = within(fetch(d_out + i), 0.4 * in[i] + 0.1 * around, 1e-5);
  }
  std::printf("result: %s\n", ok ? "ok" : "wrong");
  cudaFree(d_in);
  cudaFree(d_out);
  return ok ? 0 : 1;
}
