// cuTensorMapEncodeTiled, with the conditions that its manual lists, and the calls by which a
// program finds a function of the driver's without linking to it.
#include <dlfcn.h>

#include <cstring>

#include "guest/libraries/driver.h"
#include "schema/tensor_map.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

constexpr std::uint64_t kUnit = 16;  // of the base, the strides and the box's rows, in bytes

void require_multiple(Caller& caller, std::uint64_t bytes, const char* name) {
  if (bytes % kUnit != 0)
    caller.refuse({.fault = CallFault::kNotWholePieces, .name = name, .amount = bytes % kUnit});
}

void require_at_most(Caller& caller, std::uint64_t amount, std::uint64_t bound, const char* name) {
  if (amount - 1 >= bound)
    caller.refuse(
        {.fault = CallFault::kOutOfRange, .name = name, .amount = amount, .bound = bound});
}

// The newest version of that function which this library has, or null.
void* entry_point(const char* name) {
  for (const char* version : {"_v4", "_v3", "_v2", ""}) {
    if (void* found = dlsym(RTLD_DEFAULT, (name + std::string(version)).c_str())) return found;
  }
  return nullptr;
}

cudaError_t find_entry_point(std::string_view function, const char* name, void** found,
                             cudaDriverEntryPointQueryResult* status) {
  return api(function, [&](Caller& caller) {
    caller.require(name != nullptr, CallFault::kNullParameters);
    void* address = entry_point(name);
    if (address == nullptr) caller.report_unsupported("`" + std::string(name) + "`");
    caller.store(found, address);
    if (status != nullptr) *status = cudaDriverEntryPointSuccess;
  });
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* encoded, CUtensorMapDataType type,
                                cuuint32_t dimensions, void* base, const cuuint64_t* sizes,
                                const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
  return driver_api(
      __func__,
      [&](Caller& caller) {
        if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE)
          caller.report_unsupported("interleaved tensor maps");
        if (type > CU_TENSOR_MAP_DATA_TYPE_BFLOAT16)
          caller.report_unsupported("tensor maps of data type " + std::to_string(type));
        caller.require_argument(swizzle <= CU_TENSOR_MAP_SWIZZLE_128B, "swizzle");
        caller.require(encoded != nullptr && sizes != nullptr && box != nullptr &&
                           steps != nullptr && (strides != nullptr || dimensions == 1),
                       CallFault::kNullParameters);
        require_at_most(caller, dimensions, TensorMap::kMostDimensions, "tensorRank");
        require_multiple(caller, address_of(base), "globalAddress");
        TensorMap map{.base = address_of(base),
                      .dimensions = static_cast<std::uint8_t>(dimensions),
                      .element = static_cast<TensorMap::Element>(type),
                      .swizzle = static_cast<std::uint8_t>(
                          swizzle == CU_TENSOR_MAP_SWIZZLE_NONE ? 0 : kUnit << swizzle),
                      .fills_with_nan = static_cast<std::uint8_t>(fill)};
        caller.require_argument(map.fills_with_nan == 0 || map.element >= TensorMap::kF16,
                                "oobFill");
        for (unsigned axis = 0; axis < dimensions; ++axis) {
          require_at_most(caller, sizes[axis], std::uint64_t{1} << 32U, "globalDim");
          require_at_most(caller, box[axis], TensorMap::kLargestBox, "boxDim");
          require_at_most(caller, steps[axis], 8, "elementStrides");
          map.sizes[axis] = sizes[axis];
          map.box[axis] = box[axis];
          map.steps[axis] = steps[axis];
          if (axis > 0)
            require_multiple(caller, map.strides[axis] = strides[axis - 1], "globalStrides");
        }
        const std::uint64_t row_bytes = std::uint64_t{box[0]} * map.element_bytes();
        require_multiple(caller, row_bytes, "boxDim[0]");
        if (map.swizzle != 0 && row_bytes > map.swizzle)
          caller.refuse(
              {.fault = CallFault::kWiderThanSwizzle, .amount = row_bytes, .bound = map.swizzle});
        *encoded = {};
        std::memcpy(encoded, &map, sizeof map);
      },
      Needs::kInit);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* encoded, void* base) {
  return driver_api(
      __func__,
      [&](Caller& caller) {
        caller.require(encoded != nullptr, CallFault::kNullParameters);
        require_multiple(caller, address_of(base), "globalAddress");
        std::memcpy(reinterpret_cast<char*>(encoded) + offsetof(TensorMap, base),
                    static_cast<void*>(&base), sizeof base);
      },
      Needs::kInit);
}

#undef cudaGetDriverEntryPoint
cudaError_t cudaGetDriverEntryPoint(const char* name, void** found, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* status) {
  return find_entry_point(__func__, name, found, status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** found, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* status) {
  return find_entry_point(__func__, name, found, status);
}

}  // extern "C"
