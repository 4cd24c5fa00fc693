// cudaMalloc and its kin: linear, pitched, managed, pinned and registered memory.
#include <algorithm>

#include "guest/api/pools.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// Returns the pitch.
std::uint64_t allocate(Caller& caller, void** pointer, command::Allocate request) {
  caller.require(pointer != nullptr, CallFault::kNullAllocationResult);
  request.destination = address_of(pointer);
  const auto memory = caller.ask<answer::Memory>(request);
  *pointer = reinterpret_cast<void*>(memory.base);
  return memory.pitch;
}

void release(Caller& caller, const void* pointer, bool is_pinned) {
  if (pointer == nullptr) return;
  caller.send(command::Free{address_of(pointer), is_pinned});
  return_to_pool(address_of(pointer));
}

answer::Memory memory_at(Caller& caller, const void* pointer) {
  return caller.ask<answer::Memory>(command::FindMemory{address_of(pointer)});
}

bool is_host_visible(const answer::Memory& memory) {
  return memory.kind >= MemoryKinds::kManaged && memory.kind <= MemoryKinds::kRegistered;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return api(__func__, [&](Caller& caller) {
    allocate(caller, pointer, {MemoryKinds::kLinear, size});
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
                   CallFault::kBadAttachFlags);
    allocate(caller, pointer, {MemoryKinds::kManaged, size});
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return api(__func__, [&](Caller& caller) {
    allocate(caller, pointer, {MemoryKinds::kPinned, size});
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(
        flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
        CallFault::kUnknownFlags);
    allocate(caller, pointer, {MemoryKinds::kPinned, size, 1, flags});
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
  return api(__func__, [&](Caller& caller) {
    caller.store(pitch, 0);
    *pitch = allocate(caller, pointer, {MemoryKinds::kPitched, row_bytes, rows});
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return api(__func__, [&](Caller& caller) {
    caller.store(volume, cudaPitchedPtr{nullptr, 0, extent.width, extent.height});
    std::uint64_t rows = 0;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = UINT64_MAX;
    volume->pitch = allocate(caller, &volume->ptr, {MemoryKinds::kPitched, extent.width, rows});
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(__func__, [&](Caller& caller) { release(caller, pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(__func__, [&](Caller& caller) { release(caller, pointer, true); });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.send(command::Register{address_of(pointer), size, flags});
    client().connection.shared_ranges[address_of(pointer)] = address_of(pointer) + size;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&](Caller& caller) {
    const Address base = memory_at(caller, pointer).base;
    caller.send(command::Unregister{address_of(pointer)});
    client().connection.shared_ranges.erase(base);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    caller.require(flags == 0 && is_host_visible(memory_at(caller, on_host)),
                   CallFault::kNotPinned);
    caller.store(on_device, on_host);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&](Caller& caller) {
    const answer::Memory memory = memory_at(caller, pointer);
    caller.require(is_host_visible(memory), CallFault::kNotPinned);
    caller.store(flags, memory.flags | cudaHostAllocMapped);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&](Caller& caller) {
    const answer::Memory memory = memory_at(caller, pointer);
    cudaPointerAttributes found{};
    found.device = memory.size == 0 ? cudaInvalidDeviceId : 0;
    if (memory.size == 0 || is_host_visible(memory)) found.hostPointer = const_cast<void*>(pointer);
    if (memory.size != 0) {
      found.devicePointer = const_cast<void*>(pointer);
      found.type = is_host_visible(memory) ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
      if (memory.kind == MemoryKinds::kManaged) found.type = cudaMemoryTypeManaged;
    }
    caller.store(attributes, found);
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return api(__func__, [&](Caller& caller) {
    const std::uint64_t all = caller.description().memory_bytes;
    const auto used = caller.ask<std::uint64_t>(command::CountBytesInUse{});
    if (available != nullptr) *available = all - std::min(all, used);
    if (total != nullptr) *total = all;
  });
}

}  // extern "C"
