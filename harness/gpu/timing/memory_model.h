// What one request of a warp costs a GPU's memory: sectors in global, bank conflicts in shared.
#pragma once

#include <cstdint>
#include <span>

#include "gpu/ir/lanes.h"

namespace warpschool::sim {

inline constexpr unsigned kSectorBytes = 32;
inline constexpr unsigned kLineBytes = 128;
inline constexpr unsigned kSectorsPerLine = kLineBytes / kSectorBytes;

// The sectors that these lanes touch. No access may straddle two.
unsigned count_sectors(const PerLane<std::uint64_t>& addresses, Mask lanes);

// What a profiler counts for 16-byte copies that bypass L1: the bytes asked of each 128-byte line
// by each quarter of the warp, in whole sectors.
unsigned count_bypassing_sectors(const PerLane<std::uint64_t>& addresses, Mask lanes);

struct BankPasses {
  unsigned fewest = 0;  // that accesses of this size could take
  unsigned conflicts = 0;
};
BankPasses count_passes(const PerLane<std::uint64_t>& addresses, Mask lanes, unsigned size);

// Atomics cannot share a turn as loads do. These count the lanes at one address, and at one bank.
unsigned most_lanes_alike(const PerLane<std::uint64_t>& addresses, Mask lanes);
unsigned most_lanes_in_a_bank(const PerLane<std::uint64_t>& addresses, Mask lanes);

// The part of a warp's request that falls in one cache line.
struct LineRequest {
  std::uint64_t number;
  std::array<std::uint32_t, kSectorsPerLine> bytes;  // a bit for each, sector by sector
  Mask lanes;

  // A bit for each.
  [[nodiscard]] unsigned sectors() const {
    unsigned found = 0;
    for (unsigned i = 0; i < kSectorsPerLine; ++i) found |= bytes[i] != 0 ? bit(i) : 0;
    return found;
  }
};

class LineRequests {
 public:
  LineRequests(const PerLane<std::uint64_t>& addresses, Mask lanes, unsigned size);

  [[nodiscard]] std::span<const LineRequest> all() const { return {lines_.data(), count_}; }

 private:
  PerLane<LineRequest> lines_;
  unsigned count_ = 0;
};

}  // namespace warpschool::sim
