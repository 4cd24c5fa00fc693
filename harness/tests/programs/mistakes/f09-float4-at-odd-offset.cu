// Mistake: rows of 10 floats are read as float4, but the second row is only 8-aligned.
#include <cstdio>

__global__ void firstFour(const float *rows, float *out) {
  const float *row = rows + threadIdx.x * 10;
#ifdef FIXED
  float4 v = make_float4(row[0], row[1], row[2], row[3]);
#else
  float4 v = *reinterpret_cast<const float4 *>(row); // <-- here
#endif
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

int main() {
  float v[80], *rows, *out;
  for (float &x : v) x = 1;
  cudaMalloc(&rows, sizeof v);
  cudaMalloc(&out, 8 * sizeof(float));
  cudaMemcpy(rows, v, sizeof v, cudaMemcpyHostToDevice);
  firstFour<<<1, 8>>>(rows, out);
  cudaMemcpy(v, out, 8 * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(rows);
  cudaFree(out);
  puts(v[7] == 4 ? "result: ok" : "result: wrong");
}
// finding: misaligned-access
