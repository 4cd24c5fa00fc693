// Mistake: every frame allocates a new buffer into the same pointer, and only the last is freed.
#include <cstdio>

__global__ void render(int *frame, int time) { frame[threadIdx.x] = time + threadIdx.x; }

int main() {
  int *frame = nullptr, pixel = 0, sum = 0;
  for (int time = 0; time < 20; time++) {
#ifdef FIXED
    cudaFree(frame);
#endif
    cudaMalloc(&frame, 256 * sizeof(int)); // <-- here
    render<<<1, 256>>>(frame, time);
    cudaMemcpy(&pixel, frame, sizeof pixel, cudaMemcpyDeviceToHost);
    sum += pixel;
  }
  cudaFree(frame);
  puts(sum == 190 ? "result: ok" : "result: wrong");
}
// finding: leak
