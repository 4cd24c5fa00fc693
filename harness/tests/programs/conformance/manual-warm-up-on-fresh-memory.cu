// A warm-up launch reads memory that nothing has set. All that it writes is overwritten unread.
#include <cstdio>

__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

int main() {
  int host[32], *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  twice<<<1, 32>>>(in, out);
  for (int i = 0; i < 32; i++) host[i] = i;
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  twice<<<1, 32>>>(in, out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("last %d\n", host[31]);
  cudaFree(in);
  cudaFree(out);
}
