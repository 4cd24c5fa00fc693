// The short way for the commonest access: a whole warp's, of words, in one allocation of global or
// shared memory, with values that are defined and that nobody follows. Anything else is for the
// Resolver, so nothing here can have a finding.
#pragma once

#include "gpu/vm/lane_bytes.h"

namespace warpschool::sim {

// `base` is the operand that holds the addresses. Returns whether the access may go ahead.
[[gnu::always_inline]] inline bool find_whole_row(Step& step, const Instruction& instruction,
                                                  const Operand& base, Addresses& addresses,
                                                  Region& region) {
  constexpr std::uint64_t kSize = sizeof(std::uint32_t);
  Machine& machine = step.machine();
  if (step.lanes != kAllLanes || step.frame.tainted || machine.data_flow != nullptr ||
      !machine.pagers.empty())
    return false;
  find_addresses(step.frame, base, instruction.space == ptx::Space::kShared, instruction.offset,
                 addresses);
  const std::uint64_t first = addresses[0];
  Allocation* allocation = nullptr;
  if (is_shared_address(first)) {
    allocation = step.block().shared_variable(shared_variable_at(first));
  } else if (!LocalAddress::matches(first) && first - kParameterBase >= kSharedSpacing) {
    allocation = machine.memory.nearest(
        first, reinterpret_cast<std::size_t>(&instruction) / sizeof instruction);
  }
  if (allocation == nullptr || allocation->freed || allocation->kind == Allocation::kConstant)
    return false;
  const Pattern pattern = pattern_of(addresses, kSize);
  const std::uint64_t length = pattern == Pattern::kRuns ? kPieceLanes * kSize : kSize;
  const std::uint64_t start = allocation->base;
  const std::uint64_t last = allocation->size - length;
  const Spread spread = pattern == Pattern::kScattered
                            ? spread_of_all<1>(addresses, start, last)
                            : spread_of_all<kPieceLanes>(addresses, start, last);
  if ((spread.outside | last) >> 63U != 0 || (spread.any_bits | start) % kSize != 0) return false;
  if (pattern == Pattern::kRuns && !allocation->is_shared()) {
    // Blocks run in shuffled waves, which defeats the host's own prefetcher. In most kernels this
    // is about where a block of the next wave will be.
    constexpr std::uint64_t kWaveBytes = 64 * 1024;
    const std::uint64_t ahead =
        reinterpret_cast<std::uint64_t>(allocation->bytes) + kWaveBytes - start;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + first));
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + addresses[kWarpSize / 2]));
  }
  region = {kAllLanes,
            allocation,
            allocation->bytes,
            &allocation->definedness,
            start,
            pattern,
            spread.all_bits,
            std::min(spread.any_bits + length, allocation->size)};
  return true;
}

}  // namespace warpschool::sim
