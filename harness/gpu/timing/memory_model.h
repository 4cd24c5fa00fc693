// What one request of a warp costs a GPU's memory: sectors in global, bank conflicts in shared.
#pragma once

#include <cstdint>

#include "gpu/ir/lanes.h"

namespace warpschool::sim {

// The 32-byte sectors that these lanes touch. No access may straddle two.
unsigned count_sectors(const PerLane<std::uint64_t>& addresses, Mask lanes);

// What a profiler counts for 16-byte copies that bypass L1: the bytes asked of each 128-byte line
// by each quarter of the warp, in whole sectors.
unsigned count_bypassing_sectors(const PerLane<std::uint64_t>& addresses, Mask lanes);

// The passes over the banks beyond the fewest that accesses of this size could take.
unsigned count_bank_conflicts(const PerLane<std::uint64_t>& addresses, Mask lanes, unsigned size);

}  // namespace warpschool::sim
