// What the programs for sm_90a need: mbarriers, fences and tensor maps.
#pragma once
#include <cuda.h>

#include "support.h"

__device__ inline unsigned at(const void* p) { return __cvta_generic_to_shared(p); }
__device__ inline void proxy_fence() { asm volatile("fence.proxy.async;" ::: "memory"); }

__device__ inline void init(u64& bar, int count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at(&bar)), "r"(count) : "memory");
  proxy_fence();
}

__device__ inline void expect(u64& bar, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at(&bar)), "r"(bytes) : "memory");
}

__device__ inline void wait(u64& bar, int parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], %1; @!p bra again; }"
               ::"r"(at(&bar)), "r"(parity) : "memory");
}

#define BULK_LOAD(to, from, bytes, bar)                                                                   \
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" \
               ::"r"(at(to)), "l"(from), "r"(int(bytes)), "r"(at(&bar)) : "memory")

// Of a dense tensor, whose sizes go innermost first.
inline CUtensorMap map_of(void* base, CUtensorMapDataType type, int bytes, std::vector<cuuint64_t> sizes,
                          std::vector<cuuint32_t> box, CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE,
                          bool fills_with_nan = false, std::vector<cuuint32_t> steps = {1, 1, 1, 1, 1}) {
  void* encode;
  CK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
  std::vector<cuuint64_t> strides;
  for (cuuint64_t size : sizes) strides.push_back(size * (strides.empty() ? bytes : strides.back()));
  CUtensorMap map;
  CK(cudaError_t(reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, type, sizes.size(), base, sizes.data(), strides.data(), box.data(), steps.data(),
      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, CUtensorMapFloatOOBfill(fills_with_nan))));
  return map;
}
