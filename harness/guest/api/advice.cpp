// Calls that only say where memory should live: prefetches and advice.
//
// The simulator has one memory, so they change no result. They are checked, take their place in a
// stream, and are remembered as far as a program can ask about them.
#include <algorithm>
#include <array>

#include "guest/api/api.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// For a whole allocation, whichever part of it was named.
struct MemoryAdvice {
  int read_mostly = 0;
  int preferred = cudaInvalidDeviceId;
  int accessed_by = cudaInvalidDeviceId;
  int last_prefetch = cudaInvalidDeviceId;
};

#if CUDART_VERSION >= 13000
using Location = cudaMemLocation;
int device_of(Location location) {
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}
#else
using Location = int;
int device_of(Location location) { return location; }
#endif

MemoryAdvice& advice_for(Caller& caller, const void* pointer, size_t size, int device = 0) {
  static auto& by_allocation = *new std::map<Address, MemoryAdvice>;
  const auto memory = caller.ask<answer::Memory>(command::FindMemory{address_of(pointer)});
  caller.require(memory.kind == MemoryKinds::kManaged &&
                     size <= memory.base + memory.size - address_of(pointer),
                 CallFault::kNotManaged);
  if (device != cudaCpuDeviceId) caller.require_device(device);
  return by_allocation[memory.base];
}

}  // namespace

extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, Location location,
#if CUDART_VERSION >= 13000
                                 unsigned /*flags*/,
#endif
                                 cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    advice_for(caller, pointer, size, device_of(location)).last_prefetch = device_of(location);
    caller.enqueue(stream, work::Nothing{});
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise kind,
                          Location location) {
  return api(__func__, [&](Caller& caller) {
    const bool ignores_location =
        kind <= cudaMemAdviseUnsetReadMostly || kind == cudaMemAdviseUnsetPreferredLocation;
    const int device = ignores_location ? 0 : device_of(location);
    MemoryAdvice& advice = advice_for(caller, pointer, size, device);
    switch (kind) {
      case cudaMemAdviseSetReadMostly:
        advice.read_mostly = 1;
        break;
      case cudaMemAdviseUnsetReadMostly:
        advice.read_mostly = 0;
        break;
      case cudaMemAdviseSetPreferredLocation:
        advice.preferred = device;
        break;
      case cudaMemAdviseUnsetPreferredLocation:
        advice.preferred = cudaInvalidDeviceId;
        break;
      case cudaMemAdviseSetAccessedBy:
        advice.accessed_by = device;
        break;
      case cudaMemAdviseUnsetAccessedBy:
        advice.accessed_by = cudaInvalidDeviceId;
        break;
      default:
        caller.refuse(CallFault::kUnknownAdvice);
    }
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return api(__func__, [&](Caller& caller) {
    const MemoryAdvice& advice = advice_for(caller, pointer, size);
    const std::array answers = {advice.read_mostly, advice.preferred, advice.accessed_by,
                                advice.last_prefetch};
    const std::size_t index = attribute - cudaMemRangeAttributeReadMostly;
    if (index >= answers.size())
      caller.report_unsupported("memory range attribute " + std::to_string(attribute));
    caller.require(data != nullptr && data_size >= sizeof(int), CallFault::kNoRoomForAnswer);
    std::fill_n(static_cast<int*>(data), data_size / sizeof(int), cudaInvalidDeviceId);
    *static_cast<int*>(data) = answers[index];
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size,
                                     unsigned /*flags*/) {
  return api(__func__, [&](Caller& caller) {
    advice_for(caller, pointer, size);
    caller.enqueue(stream, work::Nothing{});
  });
}

}  // extern "C"
