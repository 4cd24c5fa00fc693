// Manual: IsCapturing(legacy) = StreamCaptureImplicit; EndCapture from another thread =
// StreamCaptureWrongThread; cudaFreeAsync of non-graph memory in a capture is an error.
#include <cstdio>
#define N(x) cudaGetErrorName(x)
#include <thread>

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaGraph_t g;
  cudaStreamCaptureStatus st;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  printf("legacy %s\n", N(cudaStreamIsCapturing(cudaStreamLegacy, &st)));
  std::thread([&] { printf("other thread %s\n", N(cudaStreamEndCapture(s, &g))); }).join();
  cudaStreamIsCapturing(s, &st);
  if (st != cudaStreamCaptureStatusNone) cudaStreamEndCapture(s, &g);
  cudaGetLastError();
  int* a;
  cudaMallocAsync(&a, 4, s);
  cudaStreamSynchronize(s);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  printf("free of outside memory %s\n", N(cudaFreeAsync(a, s)));
  cudaStreamEndCapture(s, &g);
}
