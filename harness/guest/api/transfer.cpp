// The API's many ways of asking for a copy or a memset.
#include "guest/api/arrays.h"
#include "guest/api/work.h"

namespace warpschool::guest {
namespace {

static_assert(cudaMemcpyHostToDevice == int{work::Copy::kHostToDevice} &&
              cudaMemcpyDeviceToHost == int{work::Copy::kDeviceToHost} &&
              cudaMemcpyDeviceToDevice == int{work::Copy::kDeviceToDevice} &&
              cudaMemcpyDefault == int{work::Copy::kAny});

work::Side side_of(const cudaPitchedPtr& pointer, const cudaPos& position) {
  work::Side side{address_of(pointer.ptr), pointer.pitch, pointer.pitch * pointer.ysize};
  side.address = side.row(position.y, position.z) + position.x;
  return side;
}

work::Extent extent_of(const cudaExtent& extent) {
  return {extent.width, extent.height, extent.depth};
}

work::Copy plane_copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                      size_t height, cudaMemcpyKind kind) {
  return {{address_of(to), to_pitch},
          {address_of(from), from_pitch},
          {width, height, 1},
          static_cast<work::Copy::Kind>(kind)};
}

// A call that names a stream is asynchronous.
void issue_copy(Caller& caller, const work::Copy& copy, std::optional<cudaStream_t> stream = {}) {
  caller.enqueue(stream.value_or(nullptr), copy, stream.has_value());
}

void issue_fill(Caller& caller, const cudaPitchedPtr& box, int value, const cudaExtent& extent,
                std::optional<cudaStream_t> stream = {}) {
  const work::Fill fill{side_of(box, {}), extent_of(extent), static_cast<std::uint32_t>(value)};
  caller.enqueue(stream.value_or(nullptr), fill, stream.has_value());
}

answer::Memory variable_at(Caller& caller, const void* symbol) {
  return caller.ask<answer::Memory>(command::FindVariable{address_of(symbol)});
}

void* symbol_bytes(Caller& caller, const void* symbol, std::size_t offset, cudaMemcpyKind kind,
                   cudaMemcpyKind usual) {
  const Address base = variable_at(caller, symbol).base;
  caller.require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
                 CallFault::kSymbolOnWrongSide, Status::kInvalidMemcpyDirection);
  return reinterpret_cast<void*>(base + offset);
}

}  // namespace

work::Copy linear_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  return plane_copy(to, size, from, size, size, 1, kind);
}

work::Copy box_copy(Caller& caller, const cudaMemcpy3DParms* box) {
  caller.require(box != nullptr, CallFault::kNullParameters);
  work::Copy copy{side_of(box->dstPtr, box->dstPos), side_of(box->srcPtr, box->srcPos),
                  extent_of(box->extent), static_cast<work::Copy::Kind>(box->kind)};
  // Where an array takes part, the width and its own x count texels.
  const auto place = [&](cudaArray_t handle, const void* pointer, cudaPos at, work::Side& side) {
    if (handle == nullptr) return;
    caller.require(pointer == nullptr, CallFault::kNotTwoPitchedPointers);
    const Array& array = array_of(caller, handle);
    at.x *= array.texels.format.bytes();
    copy.extent.width = box->extent.width * array.texels.format.bytes();
    side = box_in_array(caller, array, at, copy.extent);
  };
  place(box->dstArray, box->dstPtr.ptr, box->dstPos, copy.to);
  place(box->srcArray, box->srcPtr.ptr, box->srcPos, copy.from);
  return copy;
}

work::Copy copy_to_symbol(Caller& caller, const void* symbol, const void* from, std::size_t size,
                          std::size_t offset, cudaMemcpyKind kind) {
  return linear_copy(symbol_bytes(caller, symbol, offset, kind, cudaMemcpyHostToDevice), from, size,
                     kind);
}

work::Copy copy_from_symbol(Caller& caller, void* to, const void* symbol, std::size_t size,
                            std::size_t offset, cudaMemcpyKind kind) {
  return linear_copy(to, symbol_bytes(caller, symbol, offset, kind, cudaMemcpyDeviceToHost), size,
                     kind);
}

}  // namespace warpschool::guest

using namespace warpschool;
using namespace warpschool::guest;

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return api(__func__,
             [&](Caller& caller) { issue_copy(caller, linear_copy(to, from, size, kind)); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, linear_copy(to, from, size, kind), stream);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(to_device | from_device);
    issue_copy(caller, linear_copy(to, from, size, cudaMemcpyDeviceToDevice));
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    caller.require_device(to_device | from_device);
    issue_copy(caller, linear_copy(to, from, size, cudaMemcpyDeviceToDevice), stream);
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, plane_copy(to, to_pitch, from, from_pitch, width, height, kind));
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, plane_copy(to, to_pitch, from, from_pitch, width, height, kind), stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) {
  return api(__func__, [&](Caller& caller) { issue_copy(caller, box_copy(caller, box)); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) { issue_copy(caller, box_copy(caller, box), stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, copy_to_symbol(caller, symbol, from, size, offset, kind));
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, copy_to_symbol(caller, symbol, from, size, offset, kind), stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, copy_from_symbol(caller, to, symbol, size, offset, kind));
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_copy(caller, copy_from_symbol(caller, to, symbol, size, offset, kind), stream);
  });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return api(__func__, [&](Caller& caller) {
    issue_fill(caller, {to, size, size, 1}, value, {size, 1, 1});
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_fill(caller, {to, size, size, 1}, value, {size, 1, 1}, stream);
  });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api(__func__, [&](Caller& caller) {
    issue_fill(caller, {to, pitch, width, height}, value, {width, height, 1});
  });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) {
    issue_fill(caller, {to, pitch, width, height}, value, {width, height, 1}, stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent extent) {
  return api(__func__, [&](Caller& caller) { issue_fill(caller, box, value, extent); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return api(__func__, [&](Caller& caller) { issue_fill(caller, box, value, extent, stream); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api(__func__, [&](Caller& caller) {
    caller.store(pointer, reinterpret_cast<void*>(variable_at(caller, symbol).base));
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api(__func__,
             [&](Caller& caller) { caller.store(size, variable_at(caller, symbol).size); });
}

}  // extern "C"
