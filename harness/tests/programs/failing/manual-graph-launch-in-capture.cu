// Manual: cudaGraphLaunch lists no capture error; the simulator refuses with
// StreamCaptureUnsupported, which no recording backs. This settles it.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

__global__ void idle() {}

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaGraph_t g, outer;
  cudaGraphExec_t x;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  idle<<<1, 1, 0, s>>>();
  cudaStreamEndCapture(s, &g);
  cudaGraphInstantiate(&x, g, 0);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  printf("launch %s\n", N(cudaGraphLaunch(x, s)));
  printf("end %s\n", N(cudaStreamEndCapture(s, &outer)));
}
