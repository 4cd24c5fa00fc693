// Making, freeing and copying CUDA arrays, by the CUDA Runtime API's manual.
#include "guest/api/arrays.h"

#include <algorithm>

#include "guest/api/work.h"

namespace warpschool::guest {
namespace {

// A freed one stays, so that the device can say where it was freed.
std::map<Address, Array>& known_arrays() {
  static auto& arrays = *new std::map<Address, Array>;
  return arrays;
}

bool is_shape_of_array(const cudaExtent& extent, unsigned flags) {
  constexpr std::size_t kFaces = 6;
  const auto [width, height, depth] = extent;
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  if (width == 0 || width > kWidestArray || height > kTallestArray) return false;
  if ((flags & cudaArrayCubemap) != 0 &&
      (width != height || depth % kFaces != 0 || (!is_layered && depth != kFaces)))
    return false;
  if (is_layered) return depth > 0 && depth <= kLargestVolume;
  return depth == 0 || (height > 0 && std::max({width, height, depth}) <= kLargestVolume);
}

void allocate_array(Caller& caller, cudaArray_t* handle, const cudaChannelFormatDesc* channels,
                    const cudaExtent& extent, unsigned flags) {
  caller.require(handle != nullptr, CallFault::kNullAllocationResult);
  Texture texels{.format = format_of(caller, channels)};
  caller.require(is_shape_of_array(extent, flags), CallFault::kBadArrayShape);
  const auto at_least_1 = [](std::size_t count) {
    return std::max(static_cast<unsigned>(count), 1U);
  };
  texels.size = {at_least_1(extent.width), at_least_1(extent.height), at_least_1(extent.depth)};
  texels.pitch = extent.width * texels.format.bytes();
  const command::Allocate request{.row_bytes = texels.size.count() * texels.format.bytes(),
                                  .flags = kArrayFlag,
                                  .destination = address_of(handle)};
  texels.base = caller.ask<answer::Memory>(request).base;
  known_arrays()[texels.base] = {texels, *channels, extent, flags};
  *handle = reinterpret_cast<cudaArray_t>(texels.base);
}

// A copy between rows of an array and of ordinary memory.
struct RowCopy {
  cudaArray_const_t array;
  cudaPos at;
  work::Side memory;
  work::Extent extent;
  cudaMemcpyKind kind;
};
enum Direction : std::uint8_t { kToArray, kFromArray };

cudaError_t copy_rows(std::string_view function, Direction direction, const RowCopy& rows,
                      std::optional<cudaStream_t> stream = {}) {
  return api(function, [&](Caller& caller) {
    work::Copy copy{box_in_array(caller, array_of(caller, rows.array), rows.at, rows.extent),
                    rows.memory, rows.extent, static_cast<work::Copy::Kind>(rows.kind)};
    if (direction == kFromArray) std::swap(copy.to, copy.from);
    caller.enqueue(stream.value_or(nullptr), copy, stream.has_value());
  });
}

// The oldest copies take an array's rows as one run of bytes.
void* byte_in_array(Caller& caller, cudaArray_const_t handle, std::size_t x, std::size_t y) {
  return reinterpret_cast<void*>(
      box_in_array(caller, array_of(caller, handle), {x, y, 0}, {}).address);
}

}  // namespace

const Array& array_of(Caller& caller, cudaArray_const_t handle) {
  caller.require(known_arrays().contains(address_of(handle)), CallFault::kUnknownArray,
                 Status::kInvalidResourceHandle);
  return known_arrays().at(address_of(handle));
}

TexelFormat format_of(Caller& caller, const cudaChannelFormatDesc* channels) {
  caller.require_argument(channels != nullptr, "desc");
  if (channels->f > cudaChannelFormatKindNone)
    caller.report_unsupported("texels of format kind " + std::to_string(channels->f));
  const std::array bits = {channels->x, channels->y, channels->z, channels->w};
  const auto* unused = std::ranges::find_if(bits, [&](int each) { return each != bits[0]; });
  const TexelFormat format{static_cast<TexelFormat::Kind>(channels->f),
                           static_cast<std::uint8_t>(unused - bits.begin()),
                           static_cast<std::uint8_t>(bits[0] / 8)};
  caller.require(format.is_valid() && format.channel_bytes * 8 == bits[0] &&
                     std::all_of(unused, bits.end(), [](int each) { return each == 0; }),
                 CallFault::kBadChannels, Status::kInvalidChannelDescriptor);
  return format;
}

work::Side box_in_array(Caller& caller, const Array& array, cudaPos at,
                        const work::Extent& extent) {
  const Texture& texels = array.texels;
  const auto fits = [](std::uint64_t start, std::uint64_t count, std::uint64_t size) {
    return start <= size && count <= size - start;
  };
  caller.require(fits(at.x, extent.width, texels.pitch) &&
                     fits(at.y, extent.height, texels.size.y) &&
                     fits(at.z, extent.depth, texels.size.z),
                 CallFault::kOutsideArray);
  work::Side side{texels.base, texels.pitch, texels.pitch * texels.size.y};
  side.address = side.row(at.y, at.z) + at.x;
  return side;
}

}  // namespace warpschool::guest

using namespace warpschool;
using namespace warpschool::guest;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width,
                            size_t height, unsigned flags) {
  return api(__func__, [&](Caller& caller) {
    allocate_array(caller, array, channels, {width, height, 0}, flags);
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                              cudaExtent extent, unsigned flags) {
  return api(__func__,
             [&](Caller& caller) { allocate_array(caller, array, channels, extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api(__func__, [&](Caller& caller) {
    if (array != nullptr) caller.send(command::Free{array_of(caller, array).texels.base});
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return api(__func__,
             [&](Caller& caller) { caller.store(channels, array_of(caller, array).channels); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  return api(__func__, [&](Caller& caller) {
    const Array& array = array_of(caller, handle);
    if (channels != nullptr) *channels = array.channels;
    if (extent != nullptr) *extent = array.extent;
    if (flags != nullptr) *flags = array.flags;
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(__func__, kToArray,
                   {to, {x, y, 0}, {address_of(from), pitch}, {width, height}, kind});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_rows(__func__, kToArray,
                   {to, {x, y, 0}, {address_of(from), pitch}, {width, height}, kind}, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(__func__, kFromArray,
                   {from, {x, y, 0}, {address_of(to), pitch}, {width, height}, kind});
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_rows(__func__, kFromArray,
                   {from, {x, y, 0}, {address_of(to), pitch}, {width, height}, kind}, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
  return api(__func__, [&](Caller& caller) {
    caller.enqueue(nullptr, linear_copy(byte_in_array(caller, to, x, y), from, size, kind), false);
  });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return api(__func__, [&](Caller& caller) {
    caller.enqueue(nullptr, linear_copy(to, byte_in_array(caller, from, x, y), size, kind), false);
  });
}

}  // extern "C"
