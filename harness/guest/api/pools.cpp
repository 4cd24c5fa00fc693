// A pool's handle is its address.
#include "guest/api/pools.h"

#include <algorithm>
#include <cstring>
#include <memory>

using namespace warpschool;
using namespace warpschool::guest;

namespace {

struct Pool {
  std::map<cudaMemPoolAttr, std::uint64_t> settings = {
      {cudaMemPoolReuseFollowEventDependencies, 1},
      {cudaMemPoolReuseAllowOpportunistic, 1},
      {cudaMemPoolReuseAllowInternalDependencies, 1}};
  std::map<Address, std::uint64_t> sizes;  // of its allocations
  std::uint64_t bytes_taken = 0;
};

struct Pools {
  Pool* make() {
    auto pool = std::make_unique<Pool>();
    const void* handle = pool.get();
    return (all[handle] = std::move(pool)).get();
  }

  std::map<const void*, std::unique_ptr<Pool>> all;
  Pool* standard = make();
  Pool* current = standard;
};

Pools& pools() {
  static Pools& instance = *new Pools;
  return instance;
}

Pool& pool_for(Caller& caller, cudaMemPool_t handle) {
  caller.require(pools().all.contains(handle), CallFault::kUnknownPool);
  return *pools().all[handle];
}

void allocate_from(Caller& caller, Pool& pool, void** pointer, size_t size, cudaStream_t stream) {
  caller.require(pointer != nullptr, CallFault::kNullAllocationResult);
  const Address address = caller.enqueue(stream, work::Allocate{size, address_of(pointer)});
  *pointer = reinterpret_cast<void*>(address);
  pool.bytes_taken += pool.sizes[address] = size;
  for (const auto high : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
    pool.settings[high] = std::max(pool.settings[high], pool.bytes_taken);
}

size_t size_of(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

}  // namespace

void warpschool::guest::return_to_pool(Address address) {
  for (const auto& [handle, pool] : pools().all) {
    if (const auto taken = pool->sizes.extract(address)) pool->bytes_taken -= taken.mapped();
  }
}

extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device);
    caller.store(pool, reinterpret_cast<cudaMemPool_t>(pools().standard));
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device);
    caller.store(pool, reinterpret_cast<cudaMemPool_t>(pools().current));
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(device);
    pools().current = &pool_for(caller, pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&](Caller& caller) {
    caller.require(properties != nullptr, CallFault::kNullProperties);
    if (properties->location.type != cudaMemLocationTypeDevice)
      caller.report_unsupported("memory pools on the host");
    caller.store(pool, reinterpret_cast<cudaMemPool_t>(pools().make()));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return api(__func__, [&](Caller& caller) {
    const Pool& pool = pool_for(caller, handle);
    caller.require(&pool != pools().standard, CallFault::kDefaultPoolDestroyed);
    if (pools().current == &pool) pools().current = pools().standard;
    pools().all.erase(&pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return api(__func__, [&](Caller& caller) { pool_for(caller, pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Caller& caller) {
    caller.require(value != nullptr, CallFault::kNullValue);
    std::memcpy(&(pool_for(caller, pool).settings[attribute] = 0), value, size_of(attribute));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&](Caller& caller) {
    caller.require(value != nullptr, CallFault::kNullResult);
    Pool& pool = pool_for(caller, handle);
    std::uint64_t answer = pool.settings[attribute];
    if (attribute == cudaMemPoolAttrUsedMemCurrent ||
        attribute == cudaMemPoolAttrReservedMemCurrent)
      answer = pool.bytes_taken;
    std::memcpy(value, &answer, size_of(attribute));
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    allocate_from(caller, pool_for(caller, pool), pointer, size, stream);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    allocate_from(caller, *pools().current, pointer, size, stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    if (pointer == nullptr) {
      caller.send(command::DescribeStream{caller.stream(stream)});
      return;
    }
    caller.enqueue(stream, work::Free{address_of(pointer)});
    return_to_pool(address_of(pointer));
  });
}

}  // extern "C"
