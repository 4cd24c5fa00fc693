// What the simulated device says of itself. One table serves both ways of asking, so the two agree.
#include <algorithm>
#include <cmath>

#include "guest/api/arrays.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

struct Property {
  cudaDeviceAttr attribute;
  std::int64_t value;
  void (*store)(cudaDeviceProp&, std::int64_t) = nullptr;
};

#define FIELD(name) [](cudaDeviceProp& properties, std::int64_t value) { properties.name = value; }
// CUDA 13 took these out of the struct.
#if CUDART_VERSION < 13000
#define OLD_FIELD(name) FIELD(name)
#else
#define OLD_FIELD(name) nullptr
#endif

// The clocks and the bus are such that a program works out the peaks of the timing model's card.
auto properties_of(const Card& card) {
  constexpr int kBusBits = 5120;
  constexpr int kBytesPerMemoryClock = 2 * kBusBits / 8;
  const auto scaled = [&](Speed speed, double factor) {
    return static_cast<int>(std::lround(card.speeds[speed] * factor));
  };
  return std::to_array<Property>({
      {cudaDevAttrComputeCapabilityMajor, card.architecture / 10, FIELD(major)},
      {cudaDevAttrComputeCapabilityMinor, card.architecture % 10, FIELD(minor)},
      {cudaDevAttrMultiProcessorCount, card.multiprocessors, FIELD(multiProcessorCount)},
      {cudaDevAttrWarpSize, 32, FIELD(warpSize)},
      {cudaDevAttrMaxThreadsPerBlock, card.threads_per_block, FIELD(maxThreadsPerBlock)},
      {cudaDevAttrMaxBlockDimX, card.largest_block.x, FIELD(maxThreadsDim[0])},
      {cudaDevAttrMaxBlockDimY, card.largest_block.y, FIELD(maxThreadsDim[1])},
      {cudaDevAttrMaxBlockDimZ, card.largest_block.z, FIELD(maxThreadsDim[2])},
      {cudaDevAttrMaxGridDimX, card.largest_grid.x, FIELD(maxGridSize[0])},
      {cudaDevAttrMaxGridDimY, card.largest_grid.y, FIELD(maxGridSize[1])},
      {cudaDevAttrMaxGridDimZ, card.largest_grid.z, FIELD(maxGridSize[2])},
      {cudaDevAttrMaxThreadsPerMultiProcessor, card.threads_per_multiprocessor,
       FIELD(maxThreadsPerMultiProcessor)},
      {cudaDevAttrMaxBlocksPerMultiprocessor, card.blocks_per_multiprocessor,
       FIELD(maxBlocksPerMultiProcessor)},
      {cudaDevAttrMaxSharedMemoryPerBlock, card.shared_per_block, FIELD(sharedMemPerBlock)},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, card.shared_per_block_opt_in,
       FIELD(sharedMemPerBlockOptin)},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, card.shared_per_multiprocessor,
       FIELD(sharedMemPerMultiprocessor)},
      {cudaDevAttrReservedSharedMemoryPerBlock, card.shared_reserved_per_block,
       FIELD(reservedSharedMemPerBlock)},
      {cudaDevAttrMaxRegistersPerBlock, card.registers_per_multiprocessor, FIELD(regsPerBlock)},
      {cudaDevAttrMaxRegistersPerMultiprocessor, card.registers_per_multiprocessor,
       FIELD(regsPerMultiprocessor)},
      {cudaDevAttrTotalConstantMemory, 65'536, FIELD(totalConstMem)},
      {cudaDevAttrMaxPitch, 2'147'483'647, FIELD(memPitch)},
      {cudaDevAttrTextureAlignment, 512, FIELD(textureAlignment)},
      {cudaDevAttrTexturePitchAlignment, 32, FIELD(texturePitchAlignment)},
      {cudaDevAttrSurfaceAlignment, 512, FIELD(surfaceAlignment)},
      {cudaDevAttrMaxTexture1DWidth, kWidestArray, FIELD(maxTexture1D)},
      {cudaDevAttrMaxTexture2DWidth, kWidestArray, FIELD(maxTexture2D[0])},
      {cudaDevAttrMaxTexture2DHeight, kTallestArray, FIELD(maxTexture2D[1])},
      {cudaDevAttrMaxTexture3DWidth, kLargestVolume, FIELD(maxTexture3D[0])},
      {cudaDevAttrMaxTexture3DHeight, kLargestVolume, FIELD(maxTexture3D[1])},
      {cudaDevAttrMaxTexture3DDepth, kLargestVolume, FIELD(maxTexture3D[2])},
      {cudaDevAttrMaxPersistingL2CacheSize, 30 << 20, FIELD(persistingL2CacheMaxSize)},
      {cudaDevAttrMaxAccessPolicyWindowSize, 128 << 20, FIELD(accessPolicyMaxWindowSize)},
      {cudaDevAttrL2CacheSize, scaled(Speed::kL2Size, 1 << 20), FIELD(l2CacheSize)},
      {cudaDevAttrGlobalMemoryBusWidth, kBusBits, FIELD(memoryBusWidth)},
      {cudaDevAttrAsyncEngineCount, 3, FIELD(asyncEngineCount)},
      {cudaDevAttrClockRate, scaled(Speed::kClock, 1e6), OLD_FIELD(clockRate)},
      {cudaDevAttrMemoryClockRate, scaled(Speed::kDramPeak, 1e6 / kBytesPerMemoryClock),
       OLD_FIELD(memoryClockRate)},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2, OLD_FIELD(singleToDoublePrecisionPerfRatio)},
      {cudaDevAttrGpuOverlap, 1, OLD_FIELD(deviceOverlap)},
      {cudaDevAttrCanMapHostMemory, 1, FIELD(canMapHostMemory)},
      {cudaDevAttrConcurrentKernels, 1, FIELD(concurrentKernels)},
      {cudaDevAttrUnifiedAddressing, 1, FIELD(unifiedAddressing)},
      {cudaDevAttrStreamPrioritiesSupported, 1, FIELD(streamPrioritiesSupported)},
      {cudaDevAttrGlobalL1CacheSupported, 1, FIELD(globalL1CacheSupported)},
      {cudaDevAttrLocalL1CacheSupported, 1, FIELD(localL1CacheSupported)},
      {cudaDevAttrManagedMemory, 1, FIELD(managedMemory)},
      {cudaDevAttrConcurrentManagedAccess, 1, FIELD(concurrentManagedAccess)},
      {cudaDevAttrComputePreemptionSupported, 1, FIELD(computePreemptionSupported)},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, 1, FIELD(canUseHostPointerForRegisteredMem)},
      {cudaDevAttrCooperativeLaunch, 1, FIELD(cooperativeLaunch)},
      {cudaDevAttrClusterLaunch, card.architecture >= 90 ? 1 : 0, FIELD(clusterLaunch)},
      {cudaDevAttrHostRegisterSupported, 1, FIELD(hostRegisterSupported)},
      {cudaDevAttrMemoryPoolsSupported, 1, FIELD(memoryPoolsSupported)},
  });
}

void require_result_and_device(Caller& caller, const void* result, int device) {
  caller.require(result != nullptr, CallFault::kNullResult);
  caller.require_device(device);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const auto describe = [&](Caller& caller) {
    require_result_and_device(caller, properties, device);
    *properties = {};
    caller.description().card.name.copy(properties->name, sizeof properties->name - 1);
    properties->totalGlobalMem = caller.description().memory_bytes;
    for (const Property& property : properties_of(caller.description().card)) {
      if (property.store != nullptr) property.store(*properties, property.value);
    }
  };
  return api(__func__, describe, AfterFault::kWorks);
}

// Every attribute that is not in the table is of a feature that this device lacks, and so is 0.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const auto look_up = [&](Caller& caller) {
    require_result_and_device(caller, value, device);
    caller.require(attribute > 0 && attribute < cudaDevAttrMax, CallFault::kUnknownAttribute);
    const auto properties = properties_of(caller.description().card);
    const auto* found = std::ranges::find(properties, attribute, &Property::attribute);
    *value = found == properties.end() ? 0 : static_cast<int>(found->value);
  };
  return api(__func__, look_up, AfterFault::kWorks);
}

}  // extern "C"
