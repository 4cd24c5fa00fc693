// A program built with --default-stream per-thread calls every function that takes a stream by
// another name. Each such name here is the ordinary function, with stream 0 read differently.
#include <utility>

#include "guest/api/api.h"

namespace {

template <auto kFunction>
struct PerThread;

template <class... Parameters, cudaError_t (*kFunction)(Parameters...)>
struct PerThread<kFunction> {
  static cudaError_t call(Parameters... arguments) {
    bool& means_own_stream = warpschool::guest::this_thread().means_own_stream;
    const bool before = std::exchange(means_own_stream, true);
    const cudaError_t code = kFunction(arguments...);
    means_own_stream = before;
    return code;
  }
};

}  // namespace

// An indirect function lets one line stand for any signature.
#define PER_THREAD_AS(name, suffix)                         \
  auto* resolve_##name() { return &PerThread<name>::call; } \
  [[gnu::ifunc("resolve_" #name)]] decltype(name) name##suffix;
// This step lets a header's macro rename the function first.
#define PER_THREAD(name, suffix) PER_THREAD_AS(name, suffix)

extern "C" {

cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);

PER_THREAD(cudaMemcpy, _ptds)
PER_THREAD(cudaMemcpy2D, _ptds)
PER_THREAD(cudaMemcpy3D, _ptds)
PER_THREAD(cudaMemcpyToSymbol, _ptds)
PER_THREAD(cudaMemcpyFromSymbol, _ptds)
PER_THREAD(cudaMemset, _ptds)
PER_THREAD(cudaMemset2D, _ptds)
PER_THREAD(cudaMemset3D, _ptds)
PER_THREAD(cudaMemcpyAsync, _ptsz)
PER_THREAD(cudaMemcpy2DAsync, _ptsz)
PER_THREAD(cudaMemcpy3DAsync, _ptsz)
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
PER_THREAD(cudaMemsetAsync, _ptsz)
PER_THREAD(cudaMemset2DAsync, _ptsz)
PER_THREAD(cudaMemset3DAsync, _ptsz)
PER_THREAD(cudaMallocAsync, _ptsz)
PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
PER_THREAD(cudaFreeAsync, _ptsz)
PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
PER_THREAD(__cudaLaunchKernel, _ptsz)
PER_THREAD(cudaLaunchKernel, _ptsz)
PER_THREAD(cudaLaunchKernelExC, _ptsz)
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
PER_THREAD(cudaLaunchHostFunc, _ptsz)
PER_THREAD(cudaStreamAddCallback, _ptsz)
PER_THREAD(cudaStreamGetFlags, _ptsz)
PER_THREAD(cudaStreamGetPriority, _ptsz)
PER_THREAD(cudaStreamGetId, _ptsz)
PER_THREAD(cudaStreamQuery, _ptsz)
PER_THREAD(cudaStreamSynchronize, _ptsz)
PER_THREAD(cudaStreamWaitEvent, _ptsz)
PER_THREAD(cudaEventRecord, _ptsz)
PER_THREAD(cudaEventRecordWithFlags, _ptsz)
PER_THREAD(cudaStreamBeginCapture, _ptsz)
PER_THREAD(cudaStreamEndCapture, _ptsz)
PER_THREAD(cudaStreamIsCapturing, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
PER_THREAD(cudaStreamSetAttribute, _ptsz)
PER_THREAD(cudaStreamGetAttribute, _ptsz)
#if CUDART_VERSION >= 12080
PER_THREAD(cudaStreamGetDevice, _ptsz)
#endif
PER_THREAD(cudaMemcpy2DToArray, _ptds)
PER_THREAD(cudaMemcpy2DFromArray, _ptds)
PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz)
PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz)
PER_THREAD(cudaGraphInstantiateWithParams, _ptsz)
PER_THREAD(cudaGraphLaunch, _ptsz)
PER_THREAD(cudaGraphUpload, _ptsz)

}  // extern "C"
