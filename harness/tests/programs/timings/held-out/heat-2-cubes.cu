// A seven-point heat step on a 384 x 256 x 256 grid: 8 x 8 x 8 cubes in shared memory, whose outer
// threads only load the halo.
#include <cmath>
#include <cstdio>
#include <vector>

#include "host.h"

constexpr int NX = 384, NY = 256, NZ = 256, PLANE = NX * NY;
constexpr int SIDE = 8, INNER = SIDE - 2;

__global__ void measured(const float* in, float* out) {
  __shared__ float s[SIDE][SIDE][SIDE];
  int a = threadIdx.x, b = threadIdx.y, c = threadIdx.z;
  int x = blockIdx.x * INNER + a, y = blockIdx.y * INNER + b, z = blockIdx.z * INNER + c;
  int i = z * PLANE + y * NX + x;
  if (x < NX && y < NY && z < NZ) s[c][b][a] = in[i];
  __syncthreads();
  if (a == 0 || b == 0 || c == 0 || a > INNER || b > INNER || c > INNER) return;
  if (x >= NX - 1 || y >= NY - 1 || z >= NZ - 1) return;
  float around = s[c][b][a - 1] + s[c][b][a + 1] + s[c][b - 1][a] + s[c][b + 1][a] +
                 s[c - 1][b][a] + s[c + 1][b][a];
  out[i] = 0.4f * s[c][b][a] + 0.1f * around;
}

int main() {
  auto in = random_floats(PLANE * NZ, 0, 1);
  float* d_in = to_device(in);
  float* d_out = device_zeros<float>(PLANE * NZ);

  measured<<<dim3((NX + 3) / INNER, (NY + 3) / INNER, (NZ + 3) / INNER), dim3(SIDE, SIDE, SIDE)>>>(
      d_in, d_out);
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
