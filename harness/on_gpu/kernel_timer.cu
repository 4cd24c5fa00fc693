// Times each kernel of the program that it is linked into, for `warpschool profile` on a GPU.
//
// The linker's --wrap sends the program's launches here. Each is put between two events, and is
// waited for at once, so that kernels are timed one at a time, as Nsight Compute times them. A line
// with its symbol and its milliseconds is then added to the file that the environment names.
// Launches from a graph or through the driver's API do not come this way.
#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <memory>
#include <mutex>

namespace {

struct Kernel {
  const void* function = nullptr;  // the host's stub
  const char* symbol = nullptr;
};

// By the stub, and by the handle that CUDA 13 launches with. Kernels are registered before main(),
// so this is made on first use.
struct Kernels {
  std::mutex mutex;
  std::map<const void*, Kernel> known;
};

Kernels& kernels() {
  static Kernels* const all = new Kernels;
  return *all;
}

Kernel find_kernel(const void* key) {
  const std::lock_guard<std::mutex> lock(kernels().mutex);
  return kernels().known[key];
}

void remember_kernel(const void* key, Kernel kernel) {
  const std::lock_guard<std::mutex> lock(kernels().mutex);
  kernels().known[key] = kernel;
}

void write_time(const char* symbol, float milliseconds) {
  const char* path = std::getenv("WARPSCHOOL_KERNEL_TIMES");
  std::FILE* file = path == nullptr ? nullptr : std::fopen(path, "a");
  if (file == nullptr) return;
  std::fprintf(file, "%s %.6f\n", symbol, milliseconds);
  std::fclose(file);
}

// Holds a stream up until the host has queued the launch and both events. Otherwise the time that
// the host takes to do so would be counted. A launch may itself wait for the device, so the gate
// also opens by itself.
void wait_at_gate(void* opened) {
  const std::unique_ptr<std::future<void>> owned(static_cast<std::future<void>*>(opened));
  owned->wait_for(std::chrono::milliseconds(20));
}

template <class Launch>
cudaError_t time_launch(const void* key, cudaStream_t stream, Launch launch) {
  const Kernel kernel = find_kernel(key);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (kernel.symbol == nullptr || cudaStreamIsCapturing(stream, &capture) != cudaSuccess ||
      capture != cudaStreamCaptureStatusNone) {
    return launch();
  }
  // A kernel's code is loaded when it is first needed, which would otherwise be timed too.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel.function);
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::promise<void> gate;
  cudaLaunchHostFunc(stream, wait_at_gate, new std::future<void>(gate.get_future()));
  cudaEventRecord(start, stream);
  const cudaError_t result = launch();
  cudaEventRecord(stop, stream);
  gate.set_value();
  float milliseconds = 0;
  if (result == cudaSuccess && cudaEventSynchronize(stop) == cudaSuccess &&
      cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess) {
    write_time(kernel.symbol, milliseconds);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return result;
}

}  // namespace

// The signatures are those of the toolkit's crt/host_runtime.h and crt/device_functions.h.
extern "C" {

void __real___cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*,
                                   dim3*, dim3*, int*);
cudaError_t __real_cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);

void __wrap___cudaRegisterFunction(void** module, const char* stub, char* function,
                                   const char* symbol, int limit, uint3* thread, uint3* block,
                                   dim3* threads, dim3* blocks, int* warp_size) {
  remember_kernel(stub, {stub, symbol});
  __real___cudaRegisterFunction(module, stub, function, symbol, limit, thread, block, threads,
                                blocks, warp_size);
}

cudaError_t __wrap_cudaLaunchKernel(const void* stub, dim3 blocks, dim3 threads, void** arguments,
                                    size_t shared, cudaStream_t stream) {
  return time_launch(stub, stream, [&] {
    return __real_cudaLaunchKernel(stub, blocks, threads, arguments, shared, stream);
  });
}

#if CUDART_VERSION >= 13000
cudaError_t __real___cudaGetKernel(cudaKernel_t*, const void*);
cudaError_t __real___cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);

cudaError_t __wrap___cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  const cudaError_t result = __real___cudaGetKernel(handle, stub);
  if (result == cudaSuccess) remember_kernel(*handle, find_kernel(stub));
  return result;
}

cudaError_t __wrap___cudaLaunchKernel(cudaKernel_t handle, dim3 blocks, dim3 threads,
                                      void** arguments, size_t shared, cudaStream_t stream) {
  return time_launch(handle, stream, [&] {
    return __real___cudaLaunchKernel(handle, blocks, threads, arguments, shared, stream);
  });
}
#endif

}  // extern "C"
