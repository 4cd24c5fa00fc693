// Texture and surface objects.
#include <algorithm>

#include "guest/api/arrays.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

static_assert(cudaAddressModeWrap == int{Sampler::kWrap} &&
              cudaAddressModeClamp == int{Sampler::kClamp} &&
              cudaAddressModeMirror == int{Sampler::kMirror} &&
              cudaAddressModeBorder == int{Sampler::kBorder});

unsigned texel_count(Caller& caller, std::size_t count) {
  caller.require_argument(count <= INT32_MAX, "pResDesc");
  return static_cast<unsigned>(count);
}

Texture texels_of(Caller& caller, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray)
    return array_of(caller, resource.res.array.array).texels;
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    const TexelFormat format = format_of(caller, &linear.desc);
    return {address_of(linear.devPtr),
            {texel_count(caller, linear.sizeInBytes / format.bytes())},
            0,
            format};
  }
  caller.require_argument(resource.resType == cudaResourceTypePitch2D, "pResDesc");
  const auto& plane = resource.res.pitch2D;
  const TexelFormat format = format_of(caller, &plane.desc);
  const Dim size{texel_count(caller, plane.width), texel_count(caller, plane.height)};
  caller.require_argument(plane.width * format.bytes() <= plane.pitchInBytes, "pitchInBytes");
  return {address_of(plane.devPtr), size, plane.pitchInBytes, format};
}

Sampler sampler_of(Caller& caller, const cudaTextureDesc& given, bool is_linear_memory) {
  if (given.sRGB != 0) caller.report_unsupported("sRGB textures");
  Sampler sampler{.normalises_values = given.readMode == cudaReadModeNormalizedFloat};
  if (is_linear_memory) return sampler;
  sampler.interpolates = given.filterMode == cudaFilterModeLinear;
  sampler.normalises_coordinates = given.normalizedCoords != 0;
  for (std::size_t axis = 0; axis < sampler.modes.size(); ++axis)
    sampler.modes[axis] =
        static_cast<Sampler::AddressMode>(std::min(given.addressMode[axis], cudaAddressModeBorder));
  std::ranges::copy(given.borderColor, sampler.border.begin());
  return sampler;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return api(__func__, [&](Caller& caller) {
    caller.require(resource != nullptr && sampling != nullptr, CallFault::kNullParameters);
    if (view != nullptr) caller.report_unsupported("resource views of textures");
    Texture texture = texels_of(caller, *resource);
    texture.sampler = sampler_of(caller, *sampling, texture.pitch == 0);
    caller.store(object, caller.ask<Handle>(command::CreateTexture{texture}));
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return api(__func__, [&](Caller& caller) {
    caller.require(resource != nullptr, CallFault::kNullParameters);
    caller.require(resource->resType == cudaResourceTypeArray, CallFault::kNotForSurfaces);
    caller.store(object, caller.ask<Handle>(command::CreateTexture{texels_of(caller, *resource)}));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return api_command(__func__, command::DestroyTexture{object});
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return api_command(__func__, command::DestroyTexture{object});
}

}  // extern "C"
