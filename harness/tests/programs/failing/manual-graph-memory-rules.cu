// Manual (cudaGraphLaunch): relaunch with an unfreed allocation fails with cudaErrorInvalidValue; a
// second instantiation and a clone of such a graph are errors.
#include <cstdio>
#define N(x) cudaGetErrorName(x)

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaGraph_t g, c;
  cudaGraphExec_t x, y;
  int* a;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&a, 4, s);
  cudaStreamEndCapture(s, &g);
  cudaGraphInstantiate(&x, g, 0);
  printf("second instance %s\n", N(cudaGraphInstantiate(&y, g, 0)));
  printf("clone %s\n", N(cudaGraphClone(&c, g)));
  printf("launch %s\n", N(cudaGraphLaunch(x, s)));
  printf("relaunch %s\n", N(cudaGraphLaunch(x, s)));
  cudaStreamSynchronize(s);
  cudaFree(a);
}
