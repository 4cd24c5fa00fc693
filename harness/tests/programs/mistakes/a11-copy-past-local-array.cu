// Mistake: all the results are copied into a local array that has room for a sample of them.
#include <cstdio>

void download(int* to, const int* from, int count) {
  cudaMemcpy(to, from, count * sizeof(int), cudaMemcpyDeviceToHost); // <-- here
}

int main() {
  int sample[10], *all;
  cudaMalloc(&all, 12 * sizeof(int));
  cudaMemset(all, 0, 12 * sizeof(int));
#ifdef FIXED
  download(sample, all, 10);
#else
  download(sample, all, 12);
#endif
  cudaFree(all);
  std::printf("result: %s\n", sample[9] == 0 ? "ok" : "wrong");
}
// finding: copy-out-of-bounds
