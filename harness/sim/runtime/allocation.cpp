// cudaMalloc and its kin: linear, pitched, managed, pinned and stream-ordered memory.
#include "sim/runtime/allocation.h"

#include <fmt/format.h>
#include <unistd.h>

#include "sim/checks/host_memory.h"
#include "sim/runtime/graph.h"
#include "sim/runtime/process.h"

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kPitchAlignment = 512;
constexpr std::uint64_t kLargerThanAnyCard = 1ULL << 38U;

std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? ~0ULL : result;
}

Allocation* allocate_now(Runtime& rt, void** pointer, Allocation::Kind kind, std::uint64_t size) {
  refuse_during_capture(rt);
  return allocate_into(rt, pointer, kind, size);
}

std::uint64_t allocate_rows(Runtime& rt, void** pointer, std::uint64_t row_bytes,
                            std::uint64_t rows) {
  const std::uint64_t pitch = product(
      row_bytes / kPitchAlignment + (row_bytes % kPitchAlignment != 0 ? 1 : 0), kPitchAlignment);
  if (Allocation* allocation =
          allocate_now(rt, pointer, Allocation::kPitched, product(pitch, rows))) {
    allocation->pitch = pitch;
    allocation->row_bytes = row_bytes;
  }
  return pitch;
}

// The host's writes to managed and pinned memory are not watched, but those past its end leave a
// mark.
void report_host_overrun(Runtime& rt, const Allocation& allocation) {
  if (!allocation.host_visible()) return;
  const std::string_view beyond(reinterpret_cast<const char*>(allocation.bytes) + allocation.size,
                                -allocation.size % getpagesize());
  const std::size_t first = beyond.find_first_not_of(static_cast<char>(kPoisonByte));
  if (first == std::string_view::npos) return;
  FindingBuilder builder = rt.findings.start(FindingId::kHostOverrun);
  rt.findings.add(builder,
                  evidence::PinnedOverrun{builder.about(allocation), allocation.size + first,
                                          builder.at(rt.call(), "free")});
}

[[noreturn]] void refuse_free(Runtime& rt, const Allocation& allocation, std::uint64_t address) {
  FindingBuilder builder =
      rt.start_finding(allocation.freed ? FindingId::kDoubleFree : FindingId::kRuntimeError);
  const evidence::BadFree found{std::string(rt.call().function),
                                builder.at(allocation.freed_by, "free"), builder.about(allocation),
                                static_cast<std::int64_t>(address - allocation.base)};
  throw Refusal{cudaErrorInvalidValue, std::move(builder), found};
}

// A free waits for the device, so it cannot pull memory from under a kernel.
void free_now(Runtime& rt, const void* pointer, bool pinned) {
  if (pointer == nullptr) return;
  refuse_during_capture(rt);
  rt.wait_for(rt.timelines.everything());
  rt.machine.memory.free(allocation_to_free(rt, pointer, pinned), rt.call());
}

Allocation* host_allocation_at(Runtime& rt, const void* pointer) {
  Allocation* allocation = rt.machine.memory.find(address_of(pointer));
  return allocation != nullptr && allocation->host_visible() ? allocation : nullptr;
}

}  // namespace

Allocation* allocate(Runtime& rt, Allocation::Kind kind, std::uint64_t size) {
  if (size == 0) return nullptr;
  Machine& machine = rt.machine;
  if (size >= kLargerThanAnyCard) {
    rt.refuse(cudaErrorMemoryAllocation, {CallFault::kTooManyBytes, size},
              FindingId::kHugeAllocation);
  }
  const bool fits = machine.memory.bytes_in_use() + size <= machine.settings.max_memory;
  Allocation* allocation = fits ? machine.memory.allocate(kind, size, rt.call()) : nullptr;
  if (allocation == nullptr) {
    throw LimitReached(kMemoryLimit,
                       fmt::format("an allocation of {} bytes, with {} in use already,", size,
                                   machine.memory.bytes_in_use()));
  }
  if (!machine.settings.follow_undefined) allocation->definedness.define(0, size);
  rt.activity.count_allocation(kind, size);
  return allocation;
}

Allocation* allocate_into(Runtime& rt, void** pointer, Allocation::Kind kind, std::uint64_t size) {
  rt.require(pointer != nullptr, CallFault::kNullAllocationResult);
  Allocation* allocation = allocate(rt, kind, size);
  *pointer = allocation == nullptr ? nullptr : reinterpret_cast<void*>(allocation->base);
  if (allocation != nullptr) note_destination(*allocation, pointer);
  return allocation;
}

Allocation& allocation_to_free(Runtime& rt, const void* pointer, bool pinned) {
  const std::uint64_t address = address_of(pointer);
  Allocation* allocation = rt.machine.memory.nearest(address);
  if (allocation == nullptr) {
    rt.require(is_host_memory(address), CallFault::kFreesUnknownPointer);
    rt.refuse(cudaErrorInvalidValue,
              {.fault = CallFault::kFreesHostMemory, .region = host_region_of(address)});
  }
  const bool right_kind =
      pinned ? allocation->kind == Allocation::kPinned : allocation->kind <= Allocation::kManaged;
  if (allocation->freed || address != allocation->base || !right_kind ||
      allocation->made_by.function.empty())
    refuse_free(rt, *allocation, address);
  if (allocation->given_by_lesson && !rt.activity.is_paused()) {
    rt.refuse(cudaErrorInvalidValue,
              {.fault = CallFault::kFreesCallersMemory, .name = allocation->name});
  }
  report_host_overrun(rt, *allocation);
  return *allocation;
}

Work allocation_work(Runtime& rt, Allocation* allocation) {
  return {
      cudaGraphNodeTypeMemAlloc, rt.call(), [allocation](Runtime& now) {
        if (allocation == nullptr || allocation->freed) return;
        allocation->definedness.reset(allocation->size, !now.machine.settings.follow_undefined);
        now.machine.tell(&Observer::on_transfer, Transfer{allocation, 0, allocation->size, true});
      }};
}

Work free_work(Runtime& rt, const void* pointer, bool in_graph) {
  Allocation* allocation = &allocation_to_free(rt, pointer, false);
  if (in_graph) excuse_from_leaks(*allocation);
  return {
      cudaGraphNodeTypeMemFree, rt.call(), [allocation, in_graph, call = rt.call()](Runtime& now) {
        if (allocation->freed) return;
        now.machine.tell(&Observer::on_transfer, Transfer{allocation, 0, allocation->size, true});
        if (!in_graph) now.machine.memory.free(*allocation, call);
      }};
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return api(__func__, [&](Runtime& rt) { allocate_now(rt, pointer, Allocation::kLinear, size); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
               CallFault::kBadAttachFlags);
    allocate_now(rt, pointer, Allocation::kManaged, size);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return api(__func__, [&](Runtime& rt) { allocate_now(rt, pointer, Allocation::kPinned, size); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined),
               CallFault::kUnknownFlags);
    if (Allocation* allocation = allocate_now(rt, pointer, Allocation::kPinned, size))
      allocation->flags = flags;
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(pitch, 0);
    *pitch = allocate_rows(rt, pointer, row_bytes, rows);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(volume, cudaPitchedPtr{nullptr, 0, extent.width, extent.height});
    volume->pitch =
        allocate_rows(rt, &volume->ptr, extent.width, product(extent.height, extent.depth));
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(__func__, [&](Runtime& rt) { free_now(rt, pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(__func__, [&](Runtime& rt) { free_now(rt, pointer, true); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(__func__, [&](Runtime& rt) {
    Stream& stream = rt.stream(handle);
    if (pointer != nullptr) rt.submit(stream, free_work(rt, pointer, stream.capture != nullptr));
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(size > 0 && is_host_memory(address_of(pointer)), CallFault::kNotHostMemory);
    const auto& live = rt.machine.memory.live();
    const auto next = live.lower_bound(address_of(pointer));
    const Allocation* overlap = next != live.end() && next->first - address_of(pointer) < size
                                    ? next->second
                                    : host_allocation_at(rt, pointer);
    if (overlap != nullptr) {
      rt.refuse(overlap->kind == Allocation::kRegistered ? cudaErrorHostMemoryAlreadyRegistered
                                                         : cudaErrorInvalidValue,
                {CallFault::kAlreadyPinned});
    }
    rt.machine.memory.adopt(pointer, size, rt.call()).flags = flags;
    rt.activity.count_allocation(Allocation::kRegistered, 0);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__, [&](Runtime& rt) {
    Allocation* allocation = host_allocation_at(rt, pointer);
    if (allocation == nullptr || allocation->kind != Allocation::kRegistered)
      rt.refuse(cudaErrorHostMemoryNotRegistered, {CallFault::kNotRegistered});
    rt.wait_for(rt.timelines.everything());
    rt.machine.memory.free(*allocation, rt.call());
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api(__func__, [&](Runtime& rt) {
    rt.require(flags == 0 && host_allocation_at(rt, on_host) != nullptr, CallFault::kNotPinned);
    rt.give(on_device, on_host);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&](Runtime& rt) {
    const Allocation* allocation = host_allocation_at(rt, pointer);
    if (allocation == nullptr) rt.refuse(cudaErrorInvalidValue, {CallFault::kNotPinned});
    rt.give(flags, allocation->flags | cudaHostAllocMapped);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&](Runtime& rt) {
    const Allocation* allocation = rt.machine.memory.find(address_of(pointer));
    cudaPointerAttributes found{};
    found.device = allocation == nullptr ? cudaInvalidDeviceId : 0;
    if (allocation == nullptr || allocation->host_visible())
      found.hostPointer = const_cast<void*>(pointer);
    if (allocation != nullptr) {
      found.devicePointer = const_cast<void*>(pointer);
      found.type = allocation->host_visible() ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
      if (allocation->kind == Allocation::kManaged) found.type = cudaMemoryTypeManaged;
    }
    rt.give(attributes, found);
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return api(__func__, [&](Runtime& rt) {
    const std::uint64_t all = rt.machine.settings.max_memory;
    if (available != nullptr) *available = all - std::min(all, rt.machine.memory.bytes_in_use());
    if (total != nullptr) *total = all;
  });
}

}  // extern "C"
