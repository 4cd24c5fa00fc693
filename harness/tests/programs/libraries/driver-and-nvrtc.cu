// flags: -lcuda -lnvrtc
// A kernel that is compiled while the program runs, and launched in both of the driver's ways.
#include <cuda.h>
#include <nvrtc.h>

#include <string>

#include "checks.h"

constexpr const char* kSource = R"(
__constant__ int offset;
extern "C" __global__ void scale(int* values, int factor) {
  values[threadIdx.x] = values[threadIdx.x] * factor + offset + threadIdx.x;
})";

std::string compiled() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, kSource, "scale.cu", 0, nullptr, nullptr);
  const char* options[] = {"--gpu-architecture=compute_80"};
  EXPECT(nvrtcCompileProgram(program, 1, options) == NVRTC_SUCCESS);
  size_t size = 0;
  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  nvrtcGetPTX(program, ptx.data());
  nvrtcDestroyProgram(&program);
  return ptx;
}

int main() {
  CUdevice device;
  CUcontext context;
  EXPECT(cuInit(0) == CUDA_SUCCESS);
  cuDeviceGet(&device, 0);
  cuDevicePrimaryCtxRetain(&context, device);
  cuCtxSetCurrent(context);

  CUmodule module;
  CUfunction scale;
  CUdeviceptr offset;
  size_t size = 0;
  EXPECT(cuModuleLoadData(&module, compiled().c_str()) == CUDA_SUCCESS);
  cuModuleGetFunction(&scale, module, "scale");
  cuModuleGetGlobal(&offset, &size, module, "offset");
  EXPECT(size == sizeof(int));
  const int hundred = 100;
  cuMemcpyHtoD(offset, &hundred, size);

  struct {
    CUdeviceptr values;
    int factor = 3;
  } packed;
  cuMemAlloc(&packed.values, 8 * sizeof(int));
  cuMemsetD32(packed.values, 1000, 8);
  void* arguments[] = {&packed.values, &packed.factor};
  cuLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, arguments, nullptr);
  size = sizeof(CUdeviceptr) + sizeof(int);
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  cuLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, nullptr, nullptr, extra);

  int got[8];
  EXPECT(cuMemcpyDtoH(got, packed.values, sizeof got) == CUDA_SUCCESS);
  for (int i = 0; i < 8; ++i) EXPECT(got[i] == (3100 + i) * 3 + 100 + i);
  cuMemFree(packed.values);
  cuModuleUnload(module);
  cuDevicePrimaryCtxRelease(device);
  return finish();
}
