// The driver's API for arrays, their copies, and texture and surface objects.
#include <algorithm>

#include "guest/api/arrays.h"
#include "guest/libraries/driver.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

static_assert(CUDA_ARRAY3D_LAYERED == cudaArrayLayered &&
              CUDA_ARRAY3D_CUBEMAP == cudaArrayCubemap &&
              CUDA_ARRAY3D_SURFACE_LDST == cudaArraySurfaceLoadStore);

cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count) {
  const auto of = [&](int bits, cudaChannelFormatKind kind) -> cudaChannelFormatDesc {
    if (count != 1 && count != 2 && count != 4) return {};
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind};
  };
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
      return of(8, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_UNSIGNED_INT16:
      return of(16, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_UNSIGNED_INT32:
      return of(32, cudaChannelFormatKindUnsigned);
    case CU_AD_FORMAT_SIGNED_INT8:
      return of(8, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_SIGNED_INT16:
      return of(16, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_SIGNED_INT32:
      return of(32, cudaChannelFormatKindSigned);
    case CU_AD_FORMAT_HALF:
      return of(16, cudaChannelFormatKindFloat);
    case CU_AD_FORMAT_FLOAT:
      return of(32, cudaChannelFormatKindFloat);
    default:
      Caller().report_unsupported("texels of format " + std::to_string(format));
  }
}

cudaResourceDesc resource_of(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{static_cast<cudaResourceType>(given.resType)};
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) {
    resource.res.array.array = reinterpret_cast<cudaArray_t>(given.res.array.hArray);
  } else if (const auto& line = given.res.linear; given.resType == CU_RESOURCE_TYPE_LINEAR) {
    resource.res.linear = {reinterpret_cast<void*>(line.devPtr),
                           channels_of(line.format, line.numChannels), line.sizeInBytes};
  } else if (const auto& plane = given.res.pitch2D; given.resType == CU_RESOURCE_TYPE_PITCH2D) {
    resource.res.pitch2D = {reinterpret_cast<void*>(plane.devPtr),
                            channels_of(plane.format, plane.numChannels), plane.width, plane.height,
                            plane.pitchInBytes};
  }
  return resource;
}

// Unless it is told not to, the driver reads integers of up to 16 bits as floats from 0 to 1.
bool is_read_normalised(const cudaResourceDesc& resource, unsigned flags) {
  cudaChannelFormatDesc channels = resource.res.linear.desc;
  if (resource.resType == cudaResourceTypeArray &&
      cudaGetChannelDesc(&channels, resource.res.array.array) != cudaSuccess)
    return false;
  return (flags & CU_TRSF_READ_AS_INTEGER) == 0 && channels.f != cudaChannelFormatKindFloat &&
         channels.x <= 16;
}

// One end of a copy of rows.
struct End {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::size_t pitch;
  std::size_t rows;  // in a plane
  cudaPos at;
};

work::Side side_of(Caller& caller, const End& end, const work::Extent& extent) {
  if (end.type == CU_MEMORYTYPE_ARRAY)
    return box_in_array(caller, array_of(caller, reinterpret_cast<cudaArray_t>(end.array)), end.at,
                        extent);
  work::Side side{end.type == CU_MEMORYTYPE_HOST ? address_of(end.host) : end.device, end.pitch,
                  end.pitch * end.rows};
  side.address = side.row(end.at.y, end.at.z) + end.at.x;
  return side;
}

CUresult copy_box(std::string_view function, const CUDA_MEMCPY3D* box,
                  std::optional<CUstream> stream = {}) {
  return driver_api(function, [&](Caller& caller) {
    caller.require(box != nullptr, CallFault::kNullParameters);
    const work::Extent extent{box->WidthInBytes, box->Height, box->Depth};
    const End to{box->dstMemoryType,
                 box->dstHost,
                 box->dstDevice,
                 box->dstArray,
                 box->dstPitch,
                 box->dstHeight,
                 {box->dstXInBytes, box->dstY, box->dstZ}};
    const End from{box->srcMemoryType,
                   box->srcHost,
                   box->srcDevice,
                   box->srcArray,
                   box->srcPitch,
                   box->srcHeight,
                   {box->srcXInBytes, box->srcY, box->srcZ}};
    caller.enqueue(stream.value_or(nullptr),
                   work::Copy{side_of(caller, to, extent), side_of(caller, from, extent), extent,
                              static_cast<work::Copy::Kind>(cudaMemcpyDefault)},
                   stream.has_value());
  });
}

CUresult copy_plane(std::string_view function, const CUDA_MEMCPY2D* plane,
                    std::optional<CUstream> stream = {}) {
  if (plane == nullptr) return copy_box(function, nullptr);
  const CUDA_MEMCPY3D box{.srcXInBytes = plane->srcXInBytes,
                          .srcY = plane->srcY,
                          .srcMemoryType = plane->srcMemoryType,
                          .srcHost = plane->srcHost,
                          .srcDevice = plane->srcDevice,
                          .srcArray = plane->srcArray,
                          .srcPitch = plane->srcPitch,
                          .srcHeight = plane->Height,
                          .dstXInBytes = plane->dstXInBytes,
                          .dstY = plane->dstY,
                          .dstMemoryType = plane->dstMemoryType,
                          .dstHost = plane->dstHost,
                          .dstDevice = plane->dstDevice,
                          .dstArray = plane->dstArray,
                          .dstPitch = plane->dstPitch,
                          .dstHeight = plane->Height,
                          .WidthInBytes = plane->WidthInBytes,
                          .Height = plane->Height,
                          .Depth = 1};
  return copy_box(function, &box, stream);
}

CUresult create_array(std::string_view function, CUarray* array,
                      const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return forward(function, [&] {
    if (shape == nullptr)
      return cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(array), nullptr, {});
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    return cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(array), &channels,
                             {shape->Width, shape->Height, shape->Depth}, shape->Flags);
  });
}

}  // namespace

extern "C" {

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  if (shape == nullptr) return create_array(__func__, array, nullptr);
  const CUDA_ARRAY3D_DESCRIPTOR flat{shape->Width, shape->Height, 0, shape->Format,
                                     shape->NumChannels};
  return create_array(__func__, array, &flat);
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return create_array(__func__, array, shape);
}

CUresult cuArrayDestroy(CUarray array) {
  return forward(__func__, [&] { return cudaFreeArray(reinterpret_cast<cudaArray_t>(array)); });
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* plane) { return copy_plane(__func__, plane); }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* plane) { return copy_plane(__func__, plane); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* plane, CUstream stream) {
  return copy_plane(__func__, plane, stream);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* box) { return copy_box(__func__, box); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* box, CUstream stream) {
  return copy_box(__func__, box, stream);
}

CUresult cuTexObjectCreate(CUtexObject* object, const CUDA_RESOURCE_DESC* texels,
                           const CUDA_TEXTURE_DESC* given, const CUDA_RESOURCE_VIEW_DESC* view) {
  return forward(__func__, [&] {
    if (texels == nullptr || given == nullptr)
      return cudaCreateTextureObject(object, nullptr, nullptr, nullptr);
    const cudaResourceDesc resource = resource_of(*texels);
    cudaTextureDesc sampling{};
    std::ranges::transform(given->addressMode, sampling.addressMode, [](CUaddress_mode mode) {
      return static_cast<cudaTextureAddressMode>(mode);
    });
    std::ranges::copy(given->borderColor, sampling.borderColor);
    sampling.filterMode = static_cast<cudaTextureFilterMode>(given->filterMode);
    if (is_read_normalised(resource, given->flags)) sampling.readMode = cudaReadModeNormalizedFloat;
    sampling.normalizedCoords = static_cast<int>(given->flags & CU_TRSF_NORMALIZED_COORDINATES);
    sampling.sRGB = static_cast<int>(given->flags & CU_TRSF_SRGB);
    return cudaCreateTextureObject(object, &resource, &sampling,
                                   reinterpret_cast<const cudaResourceViewDesc*>(view));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* object, const CUDA_RESOURCE_DESC* texels) {
  return forward(__func__, [&] {
    if (texels == nullptr) return cudaCreateSurfaceObject(object, nullptr);
    const cudaResourceDesc resource = resource_of(*texels);
    return cudaCreateSurfaceObject(object, &resource);
  });
}

CUresult cuTexObjectDestroy(CUtexObject object) {
  return forward(__func__, [&] { return cudaDestroyTextureObject(object); });
}

CUresult cuSurfObjectDestroy(CUsurfObject object) {
  return forward(__func__, [&] { return cudaDestroySurfaceObject(object); });
}

}  // extern "C"
