// Mistake: pinned memory goes to fwrite while the copy into it may still be running.
#include <cstdio>

int main() {
  char *image, *pinned;
  cudaMalloc(&image, 256);
  cudaMallocHost(&pinned, 256);
  cudaMemset(image, 7, 256);
  cudaMemcpyAsync(pinned, image, 256, cudaMemcpyDeviceToHost);
#ifdef FIXED
  cudaDeviceSynchronize();
#endif
  std::FILE* file = std::fopen("/dev/null", "wb");
  const size_t saved = std::fwrite(pinned, 1, 256, file); // <-- here
  std::fclose(file);
  cudaFree(image);
  cudaFreeHost(pinned);
  std::printf("result: %s\n", saved == 256 ? "ok" : "wrong");
}
// finding: host-race
