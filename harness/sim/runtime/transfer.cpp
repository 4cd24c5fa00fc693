// Performing copies and memsets, and the API's many ways of asking for one.
#include "sim/runtime/transfer.h"

#include <cstring>

#include "sim/runtime/registry.h"

namespace warpschool::sim {
namespace {

std::uint8_t* bytes_at(const Side& side, std::uint64_t address) {
  return side.allocation == nullptr ? reinterpret_cast<std::uint8_t*>(address)
                                    : side.allocation->bytes + (address - side.allocation->base);
}

bool is_gone(const Side& side) { return side.allocation != nullptr && side.allocation->freed; }

void announce(Runtime& rt, const Side& side, std::uint64_t address, std::uint64_t size,
              bool writes) {
  if (side.allocation == nullptr) return;
  rt.machine.tell(&Observer::on_transfer,
                  Transfer{side.allocation, address - side.allocation->base, size, writes});
}

void forget_downloads(Runtime& rt, std::uint64_t address, std::uint64_t size) {
  auto& downloads = rt.undefined_downloads;
  downloads.erase(downloads.lower_bound(address), downloads.lower_bound(address + size));
}

void carry_definedness(Runtime& rt, const Copy& copy, std::uint64_t to, std::uint64_t from,
                       const Call& call) {
  const std::uint64_t size = copy.extent.width;
  Allocation* source = copy.from.allocation;
  Allocation* target = copy.to.allocation;
  const std::uint64_t offset = source == nullptr ? 0 : from - source->base;
  if (source != nullptr && source->host_visible()) source->notice_host_writes(offset, size);
  if (target != nullptr) {
    if (source == nullptr) return target->definedness.define(to - target->base, size);
    return target->definedness.copy(to - target->base, source->definedness, offset, size);
  }
  forget_downloads(rt, to, size);
  const std::uint64_t first =
      source == nullptr ? size : source->definedness.find_undefined(offset, offset + size);
  if (first == offset + size) return;
  const SiteId read_at = rt.machine.origins[source->definedness.read(first, 1).origin].read_at;
  rt.undefined_downloads[to] = {size, source, offset, call, read_at};
}

// A graph may outlive the memory that its nodes name.
void report_freed(Runtime& rt, const Allocation& allocation, const Call& call) {
  FindingBuilder builder = rt.start_finding(FindingId::kUseAfterFree);
  builder.at(call, "node");
  rt.findings.add(builder, evidence::FreedInCall{"", builder.at(allocation.freed_by, "free"),
                                                 builder.about(allocation)});
}

void perform(Runtime& rt, const Copy& copy, const Call& call) {
  if (is_gone(copy.to) || is_gone(copy.from))
    return report_freed(rt, *(is_gone(copy.to) ? copy.to : copy.from).allocation, call);
  if (copy.to.on_device() != copy.from.on_device()) {
    rt.activity.count_copy(copy.extent.width * copy.extent.height * copy.extent.depth,
                           copy.to.allocation == nullptr || copy.from.allocation == nullptr);
  }
  for (std::uint64_t z = 0; z < copy.extent.depth; ++z) {
    for (std::uint64_t y = 0; y < copy.extent.height; ++y) {
      const std::uint64_t to = copy.to.row(y, z);
      const std::uint64_t from = copy.from.row(y, z);
      announce(rt, copy.from, from, copy.extent.width, false);
      announce(rt, copy.to, to, copy.extent.width, true);
      carry_definedness(rt, copy, to, from, call);
      std::memmove(bytes_at(copy.to, to), bytes_at(copy.from, from), copy.extent.width);
    }
  }
}

Work fill_box(Runtime& rt, Side side, const cudaExtent& extent, unsigned value,
              unsigned element_size) {
  vet_fill(rt, side, extent);
  return {cudaGraphNodeTypeMemset, rt.call(), [=, call = rt.call()](Runtime& now) {
            if (is_empty(extent)) return;
            if (is_gone(side)) return report_freed(now, *side.allocation, call);
            for (std::uint64_t row = 0; row < extent.height * extent.depth; ++row) {
              const std::uint64_t address = side.row(row % extent.height, row / extent.height);
              announce(now, side, address, extent.width, true);
              std::uint8_t* bytes = bytes_at(side, address);
              std::memset(bytes, static_cast<int>(value), extent.width);
              for (std::uint64_t i = 0; element_size > 1 && i < extent.width; i += element_size)
                std::memcpy(bytes + i, &value, element_size);
              side.allocation->definedness.define(address - side.allocation->base, extent.width);
            }
          }};
}

Side side_of(const cudaPitchedPtr& pointer, const cudaPos& position) {
  Side side{address_of(pointer.ptr), pointer.pitch, pointer.pitch * pointer.ysize};
  side.address = side.row(position.y, position.z) + position.x;
  return side;
}

Copy plane_copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                size_t height, cudaMemcpyKind kind) {
  return {{address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height, 1}, kind};
}

// A copy between two places on the device never makes the host wait. An asynchronous one does if
// it ends in pageable memory, or has pageable memory at both ends.
void issue(Runtime& rt, Copy copy, std::optional<cudaStream_t> asynchronous_in = std::nullopt) {
  Stream& stream = rt.stream(asynchronous_in.value_or(nullptr));
  rt.submit(stream, copy_work(rt, copy));
  const bool waits = asynchronous_in ? copy.to.allocation == nullptr
                                     : !(copy.to.on_device() && copy.from.on_device());
  if (waits && !stream.capture && !is_empty(copy.extent)) rt.wait_for(stream);
}

void issue_fill(Runtime& rt, const cudaPitchedPtr& box, int value, const cudaExtent& extent,
                std::optional<cudaStream_t> asynchronous_in = std::nullopt) {
  Stream& stream = rt.stream(asynchronous_in.value_or(nullptr));
  Work work = fill_box(rt, side_of(box, {}), extent, value, 1);
  work.subject = cudaMemsetParams{box.ptr, box.pitch,    static_cast<unsigned>(value),
                                  1,       extent.width, extent.height};
  rt.submit(stream, std::move(work));
  const Allocation* allocation = rt.machine.memory.find(address_of(box.ptr));
  if (!asynchronous_in && allocation != nullptr && allocation->host_visible()) rt.wait_for(stream);
}

void* symbol_bytes(Runtime& rt, const void* symbol, std::size_t offset, cudaMemcpyKind kind,
                   cudaMemcpyKind usual) {
  const Allocation& variable = variable_for(rt, symbol);
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    rt.refuse(cudaErrorInvalidMemcpyDirection, {CallFault::kSymbolOnWrongSide},
              FindingId::kCopyDirection);
  }
  return reinterpret_cast<void*>(variable.base + offset);
}

}  // namespace

Copy linear_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return plane_copy(to, size, from, size, size, 1, kind);
}

Copy box_copy(Runtime& rt, const cudaMemcpy3DParms* box) {
  rt.require(box != nullptr && box->srcArray == nullptr && box->dstArray == nullptr,
             CallFault::kNotTwoPitchedPointers);
  rt.require(box->extent.depth <= 1 || (box->extent.height <= box->srcPtr.ysize &&
                                        box->extent.height <= box->dstPtr.ysize),
             CallFault::kBoxTallerThanSlice);
  return {side_of(box->dstPtr, box->dstPos), side_of(box->srcPtr, box->srcPos), box->extent,
          box->kind};
}

Copy copy_to_symbol(Runtime& rt, const void* symbol, const void* from, std::size_t size,
                    std::size_t offset, cudaMemcpyKind kind) {
  return linear_copy(symbol_bytes(rt, symbol, offset, kind, cudaMemcpyHostToDevice), from, size,
                     kind);
}

Copy copy_from_symbol(Runtime& rt, void* to, const void* symbol, std::size_t size,
                      std::size_t offset, cudaMemcpyKind kind) {
  return linear_copy(to, symbol_bytes(rt, symbol, offset, kind, cudaMemcpyDeviceToHost), size,
                     kind);
}

Work copy_work(Runtime& rt, Copy& copy) {
  Work work{cudaGraphNodeTypeMemcpy, rt.call()};
  if (vet_copy(rt, copy))
    work.perform = [copy, call = work.call](Runtime& now) { perform(now, copy, call); };
  const auto pitched = [&](const Side& side) {
    return cudaPitchedPtr{reinterpret_cast<void*>(side.address), side.pitch, copy.extent.width,
                          side.slice_pitch / std::max<std::uint64_t>(side.pitch, 1)};
  };
  work.subject = cudaMemcpy3DParms{.srcPtr = pitched(copy.from),
                                   .dstPtr = pitched(copy.to),
                                   .extent = copy.extent,
                                   .kind = copy.kind};
  return work;
}

Work fill_work(Runtime& rt, const cudaMemsetParams& fill) {
  rt.require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4,
             CallFault::kBadElementSize);
  Work work =
      fill_box(rt, {address_of(fill.dst), fill.pitch},
               {fill.width * fill.elementSize, fill.height, 1}, fill.value, fill.elementSize);
  work.subject = fill;
  return work;
}

}  // namespace warpschool::sim

using namespace warpschool;
using namespace warpschool::sim;

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return api(__func__, [&](Runtime& rt) { issue(rt, linear_copy(to, from, size, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { issue(rt, linear_copy(to, from, size, kind), stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(to_device | from_device);
    issue(rt, linear_copy(to, from, size, cudaMemcpyDeviceToDevice));
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    rt.require_device(to_device | from_device);
    issue(rt, linear_copy(to, from, size, cudaMemcpyDeviceToDevice), stream);
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&](Runtime& rt) {
    issue(rt, plane_copy(to, to_pitch, from, from_pitch, width, height, kind));
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    issue(rt, plane_copy(to, to_pitch, from, from_pitch, width, height, kind), stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return api(__func__, [&](Runtime& rt) { issue(rt, box_copy(rt, box)); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { issue(rt, box_copy(rt, box), stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return api(__func__,
             [&](Runtime& rt) { issue(rt, copy_to_symbol(rt, symbol, from, size, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    issue(rt, copy_to_symbol(rt, symbol, from, size, offset, kind), stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return api(__func__,
             [&](Runtime& rt) { issue(rt, copy_from_symbol(rt, to, symbol, size, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    issue(rt, copy_from_symbol(rt, to, symbol, size, offset, kind), stream);
  });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return api(__func__, [&](Runtime& rt) {
    issue_fill(rt, {to, size, size, 1}, value, {size, 1, 1});
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    issue_fill(rt, {to, size, size, 1}, value, {size, 1, 1}, stream);
  });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api(__func__, [&](Runtime& rt) {
    issue_fill(rt, {to, pitch, width, height}, value, {width, height, 1});
  });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) {
    issue_fill(rt, {to, pitch, width, height}, value, {width, height, 1}, stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent extent) {
  return api(__func__, [&](Runtime& rt) { issue_fill(rt, box, value, extent); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return api(__func__, [&](Runtime& rt) { issue_fill(rt, box, value, extent, stream); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api(__func__, [&](Runtime& rt) {
    rt.give(pointer, reinterpret_cast<void*>(variable_for(rt, symbol).base));
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api(__func__, [&](Runtime& rt) { rt.give(size, variable_for(rt, symbol).size); });
}

}  // extern "C"
