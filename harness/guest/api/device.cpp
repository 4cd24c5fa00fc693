// The one simulated device: choosing it, its limits, waiting for it and resetting it.
#include <map>

#include "guest/api/api.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// What is only remembered, for the program to read back.
struct DeviceSettings {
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

DeviceSettings& settings() {
  static DeviceSettings& instance = *new DeviceSettings;
  return instance;
}

size_t& limit_of(Caller& caller, cudaLimit limit) {
  caller.require(settings().limits.contains(limit), CallFault::kUnknownLimit);
  return settings().limits[limit];
}

void reset(Caller& caller) {
  caller.send(command::Reset{});
  settings() = {};
  this_thread().last_error = cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return api(
      __func__, [&](Caller& caller) { caller.store(count, 1); }, AfterFault::kWorks);
}

cudaError_t cudaGetDevice(int* device) {
  return api(
      __func__, [&](Caller& caller) { caller.store(device, 0); }, AfterFault::kWorks);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
  return cudaGetDevice(device);
}

cudaError_t cudaSetDevice(int device) {
  return api(
      __func__, [&](Caller& caller) { caller.require_device(device); }, AfterFault::kWorks);
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(device);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api(__func__, [&](Caller& /*caller*/) { settings().flags = flags; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api(__func__,
             [&](Caller& caller) { caller.store(flags, settings().flags | cudaDeviceMapHost); });
}

cudaError_t cudaDeviceSynchronize() { return api_command(__func__, command::Wait{}); }

cudaError_t cudaDeviceReset() {
  return api(
      __func__, [](Caller& caller) { reset(caller); }, AfterFault::kWorks);
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&](Caller& caller) {
    limit_of(caller, limit) = value;
    if (limit == cudaLimitMallocHeapSize) caller.send(command::SetHeapLimit{value});
    if (limit == cudaLimitStackSize) caller.send(command::SetStackLimit{value});
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&](Caller& caller) { caller.store(value, limit_of(caller, limit)); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api(__func__, [&](Caller& /*caller*/) { settings().cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api(__func__, [&](Caller& caller) { caller.store(preference, settings().cache); });
}

// Banks have been four bytes wide, whatever is asked for, since before sm_80.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return api(__func__, [](Caller& /*caller*/) {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return api(__func__, [&](Caller& caller) { caller.store(banks, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device | peer);
    caller.store(can, 0);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*from*/,
                                      int /*to*/) {
  return api(__func__,
             [](Caller& caller) { caller.refuse(CallFault::kNoPeer, Status::kInvalidDevice); });
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device);
    caller.require(id != nullptr && length > 0, CallFault::kNoRoomForAnswer);
    id[std::string_view("0000:00:00.0").copy(id, length - 1)] = '\0';
  });
}

// There is no cache for anything to persist in.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api(__func__, [](Caller& /*caller*/) {});
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return api(__func__, [](Caller& caller) {
    caller.refuse(CallFault::kNoPeer, Status::kPeerAccessUnsupported);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
  return api(__func__,
             [](Caller& caller) { caller.refuse(CallFault::kNoPeer, Status::kInvalidDevice); });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api(
      __func__, [&](Caller& caller) { caller.store(version, CUDART_VERSION); }, AfterFault::kWorks);
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

// No profiler is attached, and on a GPU too these then do nothing.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

}  // extern "C"
