// CUDA arrays. Each is an allocation with packed rows, and its handle is that allocation's address.
#pragma once

#include "guest/api/api.h"

namespace warpschool::guest {

// In texels, from the CUDA C++ Programming Guide's table of technical specifications.
inline constexpr std::int64_t kWidestArray = 131'072;
inline constexpr std::int64_t kTallestArray = 65'536;
inline constexpr std::int64_t kLargestVolume = 16'384;

struct Array {
  Texture texels;  // without a sampler
  // As it was asked for.
  cudaChannelFormatDesc channels;
  cudaExtent extent;
  unsigned flags = 0;
};

const Array& array_of(Caller& caller, cudaArray_const_t handle);
TexelFormat format_of(Caller& caller, const cudaChannelFormatDesc* channels);
// `at.x` and the extent's width count bytes.
work::Side box_in_array(Caller& caller, const Array& array, cudaPos at, const work::Extent& extent);

}  // namespace warpschool::guest
