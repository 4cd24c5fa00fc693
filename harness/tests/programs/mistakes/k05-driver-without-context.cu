// flags: -lcuda
// Mistake: the driver's API is used with no context, which only the runtime makes by itself.
#include <cuda.h>

#include <cstdio>

int main() {
  cuInit(0);
#ifdef FIXED
  CUcontext context;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent(context);
#endif
  CUdeviceptr memory = 0;
  const CUresult code = cuMemAlloc(&memory, 64); // <-- here
  if (code == CUDA_SUCCESS) cuMemFree(memory);
  std::printf("result: %s\n", code == CUDA_SUCCESS ? "ok" : "wrong");
}
// finding: runtime-error
