// The one simulated device: choosing it, its limits, waiting for it and resetting it.
#include <algorithm>

#include "sim/runtime/graph.h"

using namespace warpschool;
using namespace warpschool::sim;

namespace {

struct DeviceState {
  std::map<cudaLimit, size_t> limits = {{cudaLimitStackSize, 1024},
                                        {cudaLimitPrintfFifoSize, 1U << 20U},
                                        {cudaLimitMallocHeapSize, 8U << 20U},
                                        {cudaLimitDevRuntimeSyncDepth, 2},
                                        {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                        {cudaLimitMaxL2FetchGranularity, 64},
                                        {cudaLimitPersistingL2CacheSize, 0}};
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
};

size_t& limit_of(Runtime& rt, cudaLimit limit) {
  auto& limits = rt.state<DeviceState>().limits;
  rt.require(limits.contains(limit), CallFault::kUnknownLimit);
  return limits[limit];
}

void reset(Runtime& rt) {
  if (rt.fault == cudaSuccess) rt.wait_for(rt.timelines.everything());
  rt.machine.flush_printed();
  std::vector<Allocation*> doomed;
  for (const auto& [base, allocation] : rt.machine.memory.live()) {
    if (allocation->name.empty()) doomed.push_back(allocation);
  }
  for (Allocation* allocation : doomed) rt.machine.memory.free(*allocation, rt.call());
  rt.machine.heap_in_use = 0;
  rt.machine.program.initialise_all();
  rt.state<DeviceState>() = {};
  rt.fault = last_error() = cudaSuccess;
  rt.fault_is_known = false;
  rt.wait_for(rt.timelines.everything());
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return api(
      __func__, [&](Runtime& rt) { rt.give(count, 1); }, AfterFault::kWorks);
}

cudaError_t cudaGetDevice(int* device) {
  return api(
      __func__, [&](Runtime& rt) { rt.give(device, 0); }, AfterFault::kWorks);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
  return cudaGetDevice(device);
}

cudaError_t cudaSetDevice(int device) {
  return api(
      __func__, [&](Runtime& rt) { rt.require_device(device); }, AfterFault::kWorks);
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(device);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api(__func__, [&](Runtime& rt) { rt.state<DeviceState>().flags = flags; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(flags, rt.state<DeviceState>().flags | cudaDeviceMapHost);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [](Runtime& rt) {
    refuse_during_capture(rt, true);
    rt.wait_for(rt.timelines.everything());
  });
}

cudaError_t cudaDeviceReset() {
  return api(
      __func__, [](Runtime& rt) { reset(rt); }, AfterFault::kWorks);
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&](Runtime& rt) {
    limit_of(rt, limit) = value;
    if (limit == cudaLimitMallocHeapSize)
      rt.machine.heap_limit =
          std::clamp<std::uint64_t>(value, rt.machine.heap_in_use, rt.machine.settings.max_memory);
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&](Runtime& rt) { rt.give(value, limit_of(rt, limit)); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api(__func__, [&](Runtime& rt) { rt.state<DeviceState>().cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api(__func__, [&](Runtime& rt) { rt.give(preference, rt.state<DeviceState>().cache); });
}

// Banks have been four bytes wide, whatever is asked for, since before sm_80.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return api(__func__, [](Runtime& /*rt*/) {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return api(__func__, [&](Runtime& rt) { rt.give(banks, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(device | peer);
    rt.give(can, 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return api(__func__,
             [](Runtime& rt) { rt.refuse(cudaErrorPeerAccessUnsupported, {CallFault::kNoPeer}); });
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
  return api(__func__,
             [](Runtime& rt) { rt.refuse(cudaErrorInvalidDevice, {CallFault::kNoPeer}); });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api(
      __func__, [&](Runtime& rt) { rt.give(version, CUDART_VERSION); }, AfterFault::kWorks);
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

// No profiler is attached, and on a GPU too these then do nothing.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

}  // extern "C"
