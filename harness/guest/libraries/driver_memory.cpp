// The driver's API for memory, and for the streams and events that order its copies.
#include "guest/libraries/driver.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

template <class Element>
CUresult fill_elements(std::string_view function, CUdeviceptr to, Element value, std::size_t count,
                       std::optional<CUstream> stream = {}) {
  return driver_api(function, [&](Caller& caller) {
    const std::uint64_t size = count * sizeof value;
    caller.enqueue(stream.value_or(nullptr), work::Fill{{to, size}, {size}, value, sizeof value},
                   stream.has_value());
  });
}

}  // namespace

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return forward(__func__, [&] { return cudaMalloc(reinterpret_cast<void**>(address), size); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  return forward(__func__,
                 [&] { return cudaMallocManaged(reinterpret_cast<void**>(address), size, flags); });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t row_bytes, size_t rows,
                         unsigned /*element_bytes*/) {
  return forward(__func__, [&] {
    return cudaMallocPitch(reinterpret_cast<void**>(address), pitch, row_bytes, rows);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  return forward(__func__,
                 [&] { return cudaMallocAsync(reinterpret_cast<void**>(address), size, stream); });
}

CUresult cuMemAllocHost(void** pointer, size_t size) {
  return forward(__func__, [&] { return cudaMallocHost(pointer, size); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return forward(__func__, [&] { return cudaHostAlloc(pointer, size, flags); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return forward(__func__, [&] {
    return cudaHostGetDevicePointer(reinterpret_cast<void**>(address), pointer, flags);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return forward(__func__, [&] { return cudaFree(pointer_to(address)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return forward(__func__, [&] { return cudaFreeAsync(pointer_to(address), stream); });
}

CUresult cuMemFreeHost(void* pointer) {
  return forward(__func__, [&] { return cudaFreeHost(pointer); });
}

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return forward(__func__, [&] { return cudaMemGetInfo(available, total); });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return forward(__func__, [&] {
    return cudaMemcpy(pointer_to(to), pointer_to(from), size, cudaMemcpyDefault);
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return forward(__func__, [&] {
    return cudaMemcpyAsync(pointer_to(to), pointer_to(from), size, cudaMemcpyDefault, stream);
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  return forward(__func__,
                 [&] { return cudaMemcpy(pointer_to(to), from, size, cudaMemcpyHostToDevice); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return forward(__func__, [&] {
    return cudaMemcpyAsync(pointer_to(to), from, size, cudaMemcpyHostToDevice, stream);
  });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  return forward(__func__,
                 [&] { return cudaMemcpy(to, pointer_to(from), size, cudaMemcpyDeviceToHost); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return forward(__func__, [&] {
    return cudaMemcpyAsync(to, pointer_to(from), size, cudaMemcpyDeviceToHost, stream);
  });
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return forward(__func__, [&] {
    return cudaMemcpy(pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return forward(__func__, [&] {
    return cudaMemcpyAsync(pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice,
                           stream);
  });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill_elements(__func__, to, value, count);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, value, count, stream);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill_elements(__func__, to, value, count);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, value, count, stream);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill_elements(__func__, to, value, count);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill_elements(__func__, to, value, count, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return forward(__func__, [&] { return cudaStreamCreateWithFlags(stream, flags); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return forward(__func__, [&] { return cudaStreamDestroy(stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return forward(__func__, [&] { return cudaStreamSynchronize(stream); });
}

CUresult cuStreamQuery(CUstream stream) {
  return forward(__func__, [&] { return cudaStreamQuery(stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return forward(__func__, [&] { return cudaStreamWaitEvent(stream, event, flags); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return forward(__func__, [&] { return cudaEventCreateWithFlags(event, flags); });
}

CUresult cuEventDestroy(CUevent event) {
  return forward(__func__, [&] { return cudaEventDestroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return forward(__func__, [&] { return cudaEventRecord(event, stream); });
}

CUresult cuEventSynchronize(CUevent event) {
  return forward(__func__, [&] { return cudaEventSynchronize(event); });
}

CUresult cuEventQuery(CUevent event) {
  return forward(__func__, [&] { return cudaEventQuery(event); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return forward(__func__, [&] { return cudaEventElapsedTime(milliseconds, start, end); });
}

}  // extern "C"
