// Mistake: the lookup table is freed inside the loop, and the second pass still reads it.
#include <cstdio>

__global__ void apply(const int *table, int *v) {
  v[threadIdx.x] += table[threadIdx.x % 4]; // <-- here
}

int main() {
  int table[4] = {1, 2, 3, 4}, v[32] = {}, *dTable, *dV;
  cudaMalloc(&dTable, sizeof table);
  cudaMalloc(&dV, sizeof v);
  cudaMemcpy(dTable, table, sizeof table, cudaMemcpyHostToDevice);
  cudaMemset(dV, 0, sizeof v);
  for (int pass = 0; pass < 2; pass++) {
    apply<<<1, 32>>>(dTable, dV); // <-- here
#ifndef FIXED
    if (pass == 0) cudaFree(dTable); // <-- here
#endif
  }
  cudaMemcpy(v, dV, sizeof v, cudaMemcpyDeviceToHost);
#ifdef FIXED
  cudaFree(dTable);
#endif
  cudaFree(dV);
  puts(v[3] == 8 ? "result: ok" : "result: wrong");
}
// finding: use-after-free
