// A seven-point heat step on a 384 x 256 x 256 grid: one point a thread from global memory, warps
// along x.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int NX = 384, NY = 256, NZ = 256, PLANE = NX * NY;
constexpr int BX = 64, BY = 4;

__global__ void measured(const float* in, float* out) {
  int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
  int z = blockIdx.z;
  if (x == 0 || y == 0 || z == 0 || x == NX - 1 || y == NY - 1 || z == NZ - 1) return;
  int i = z * PLANE + y * NX + x;
  float around = in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX] + in[i - PLANE] + in[i + PLANE];
  out[i] = 0.4f * in[i] + 0.1f * around;
}

int main() {
  auto in = random_floats(PLANE * NZ, 0, 1);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(PLANE * NZ);

  measured<<<dim3(NX / BX, NY / BY, NZ), dim3(BX, BY)>>>(d_in, d_out);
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
