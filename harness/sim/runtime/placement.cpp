// Calls that only say where memory should live: prefetches, advice and pools.
//
// The simulator has one memory, so they change no result. They are checked, take their place in a
// stream, and are remembered as far as a program can ask about them.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpu/ptx/unsupported.h"
#include "sim/runtime/allocation.h"

using namespace warpschool;
using namespace warpschool::sim;

namespace {

// For a whole allocation, whichever part of it was named.
struct Advice {
  int read_mostly = 0;
  int preferred = cudaInvalidDeviceId;
  int accessed_by = cudaInvalidDeviceId;
  int last_prefetch = cudaInvalidDeviceId;
};

struct Pool {
  std::map<cudaMemPoolAttr, std::uint64_t> settings = {
      {cudaMemPoolReuseFollowEventDependencies, 1},
      {cudaMemPoolReuseAllowOpportunistic, 1},
      {cudaMemPoolReuseAllowInternalDependencies, 1}};
};

struct Pools {
  Handles<Pool> all;
  Pool* standard = &all.make();
  Pool* current = standard;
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

Advice& advice_for(Runtime& rt, const void* pointer, size_t size, int device = 0) {
  const Allocation* allocation = rt.machine.memory.find(address_of(pointer));
  if (allocation == nullptr || allocation->kind != Allocation::kManaged ||
      !allocation->holds(address_of(pointer), size)) {
    rt.refuse(cudaErrorInvalidValue, {CallFault::kNotManaged});
  }
  if (device != cudaCpuDeviceId) rt.require_device(device);
  return allocation->attachments.get<Advice>();
}

void take_turn(Runtime& rt, cudaStream_t handle) {
  Stream& stream = rt.stream(handle);
  if (!stream.capture) rt.submit(stream, {});
}

Pool& pool_for(Runtime& rt, cudaMemPool_t handle) {
  Pool* pool = rt.state<Pools>().all.find(handle);
  if (pool == nullptr) rt.refuse(cudaErrorInvalidValue, {CallFault::kUnknownPool});
  return *pool;
}

struct PoolMember {
  const Pool* pool = nullptr;
};

std::uint64_t bytes_taken_from(Runtime& rt, const Pool& pool) {
  std::uint64_t total = 0;
  for (const auto& [base, allocation] : rt.machine.memory.live()) {
    if (allocation->attachments.get<PoolMember>().pool == &pool) total += allocation->size;
  }
  return total;
}

void allocate_from(Runtime& rt, Pool& pool, void** pointer, size_t size, cudaStream_t handle) {
  Stream& stream = rt.stream(handle);
  Allocation* allocation = allocate_into(rt, pointer, Allocation::kLinear, size);
  if (allocation != nullptr) allocation->attachments.get<PoolMember>().pool = &pool;
  const std::uint64_t taken = bytes_taken_from(rt, pool);
  for (const auto high : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh}) {
    pool.settings[high] = std::max(pool.settings[high], taken);
  }
  rt.submit(stream, allocation_work(rt, allocation));
}

size_t size_of(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

}  // namespace

extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, Location location,
#if CUDART_VERSION >= 13000
                                 unsigned /*flags*/,
#endif
                                 cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    advice_for(rt, pointer, size, device_of(location)).last_prefetch = device_of(location);
    take_turn(rt, stream);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise kind,
                          Location location) {
  return api(__func__, [&](Runtime& rt) {
    const bool ignores_location =
        kind <= cudaMemAdviseUnsetReadMostly || kind == cudaMemAdviseUnsetPreferredLocation;
    const int device = ignores_location ? 0 : device_of(location);
    Advice& advice = advice_for(rt, pointer, size, device);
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
        rt.refuse(cudaErrorInvalidValue, {CallFault::kUnknownAdvice});
    }
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return api(__func__, [&](Runtime& rt) {
    const Advice& advice = advice_for(rt, pointer, size);
    const std::array answers = {advice.read_mostly, advice.preferred, advice.accessed_by,
                                advice.last_prefetch};
    const std::size_t index = attribute - cudaMemRangeAttributeReadMostly;
    if (index >= answers.size())
      throw Unsupported(fmt::format("memory range attribute {}", static_cast<int>(attribute)));
    rt.require(data != nullptr && data_size >= sizeof(int), CallFault::kNoRoomForAnswer);
    std::fill_n(static_cast<int*>(data), data_size / sizeof(int), cudaInvalidDeviceId);
    *static_cast<int*>(data) = answers[index];
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size,
                                     unsigned /*flags*/) {
  return api(__func__, [&](Runtime& rt) {
    advice_for(rt, pointer, size);
    take_turn(rt, stream);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(device);
    rt.give(pool, reinterpret_cast<cudaMemPool_t>(rt.state<Pools>().standard));
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(device);
    rt.give(pool, reinterpret_cast<cudaMemPool_t>(rt.state<Pools>().current));
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(device);
    rt.state<Pools>().current = &pool_for(rt, pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(properties != nullptr, CallFault::kNullProperties);
    if (properties->location.type != cudaMemLocationTypeDevice)
      throw Unsupported("memory pools on the host");
    rt.give(pool, reinterpret_cast<cudaMemPool_t>(&rt.state<Pools>().all.make()));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return api(__func__, [&](Runtime& rt) {
    auto& pools = rt.state<Pools>();
    const Pool& pool = pool_for(rt, handle);
    rt.require(&pool != pools.standard, CallFault::kDefaultPoolDestroyed);
    if (pools.current == &pool) pools.current = pools.standard;
    pools.all.destroy(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return api(__func__, [&](Runtime& rt) { pool_for(rt, pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(value != nullptr, CallFault::kNullValue);
    std::memcpy(&(pool_for(rt, pool).settings[attribute] = 0), value, size_of(attribute));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(value != nullptr, CallFault::kNullResult);
    Pool& pool = pool_for(rt, handle);
    std::uint64_t answer = pool.settings[attribute];
    if (attribute == cudaMemPoolAttrUsedMemCurrent ||
        attribute == cudaMemPoolAttrReservedMemCurrent)
      answer = bytes_taken_from(rt, pool);
    std::memcpy(value, &answer, size_of(attribute));
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__,
             [&](Runtime& rt) { allocate_from(rt, pool_for(rt, pool), pointer, size, stream); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    allocate_from(rt, *rt.state<Pools>().current, pointer, size, stream);
  });
}

}  // extern "C"
