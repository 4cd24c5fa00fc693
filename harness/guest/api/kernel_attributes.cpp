// What a program may ask about a kernel or set for it, and its occupancy.
#include <algorithm>

#include "guest/api/work.h"

using namespace warpschool;
using namespace warpschool::guest;

namespace {

// For where ptxas has not been asked, as in a lesson. No occupancy is limited by this many.
constexpr int kNominalRegisters = 32;

answer::Kernel describe_kernel(Caller& caller, const void* function) {
  return caller.ask<answer::Kernel>(command::DescribeKernel{address_of(function), true});
}

std::uint64_t resident_blocks(Caller& caller, const void* function, int threads, size_t shared) {
  return caller.ask<std::uint64_t>(command::CountResidentBlocks{
      address_of(function), static_cast<std::uint64_t>(threads), shared});
}

}  // namespace

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api(__func__, [&](Caller& caller) {
    const answer::Kernel kernel = describe_kernel(caller, function);
    cudaFuncAttributes found{};
    found.sharedSizeBytes = kernel.static_shared;
    found.localSizeBytes = kernel.local_bytes;
    found.maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
    found.numRegs = kernel.registers == 0 ? kNominalRegisters : static_cast<int>(kernel.registers);
    found.ptxVersion = found.binaryVersion =
        static_cast<int>(caller.description().card.architecture);
    found.maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared);
    found.preferredShmemCarveout = kernel.carve_out;
    caller.store(attributes, found);
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  using command::SetKernelAttribute;
  return api(__func__, [&](Caller& caller) {
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
      caller.send(
          SetKernelAttribute{address_of(function), SetKernelAttribute::kLargeClusters, value});
      return;
    }
    const bool is_carve_out = attribute == cudaFuncAttributePreferredSharedMemoryCarveout;
    if (!is_carve_out && attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      caller.report_unsupported("function attribute " + std::to_string(attribute));
    caller.send(SetKernelAttribute{
        address_of(function),
        is_carve_out ? SetKernelAttribute::kCarveOut : SetKernelAttribute::kMaxDynamicShared,
        value});
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return api_command(__func__, command::DescribeKernel{address_of(function)});
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return api_command(__func__, command::DescribeKernel{address_of(function)});
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared,
                                                                   unsigned /*flags*/) {
  return api(__func__, [&](Caller& caller) {
    caller.require(threads > 0, CallFault::kEmptyBlock);
    caller.store(blocks, resident_blocks(caller, function, threads, shared));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared,
                                                                0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* function,
                                                      int blocks, int threads) {
  return api(__func__, [&](Caller& caller) {
    const answer::Kernel kernel = describe_kernel(caller, function);
    caller.require(blocks > 0 && static_cast<unsigned>(blocks) <=
                                     resident_blocks(caller, function, threads, 0),
                   CallFault::kBlocksDoNotFit);
    const Card& card = caller.description().card;
    caller.store(shared, std::min(card.shared_per_multiprocessor / blocks -
                                      card.shared_reserved_per_block - kernel.static_shared,
                                  kernel.max_dynamic_shared));
  });
}

// A GPU may give fewer, as each cluster must lie within one group of multiprocessors.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* launch) {
  return api(__func__, [&](Caller& caller) {
    caller.require(launch != nullptr, CallFault::kNullParameters);
    const dim3 block = launch->blockDim;
    const std::uint64_t size =
        cluster_in(*launch).value_or(describe_kernel(caller, function).cluster).count();
    caller.require_argument(size - 1 < kLargestCluster, "launchConfig");
    caller.store(clusters, caller.description().card.multiprocessors / size *
                               resident_blocks(caller, function,
                                               static_cast<int>(block.x * block.y * block.z),
                                               launch->dynamicSmemBytes));
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* function,
                                                 const cudaLaunchConfig_t* /*launch*/) {
  return api(__func__, [&](Caller& caller) {
    caller.store(size, describe_kernel(caller, function).largest_cluster);
  });
}

}  // extern "C"
