// Both caches keep tags for lines and data for sectors, as the Nsight Compute manual describes
// under "Hardware Model". L2 fetches a pair of sectors at a time: cudaLimitMaxL2FetchGranularity.
#include "gpu/timing/caches.h"

#include <utility>

namespace warpschool::sim {
namespace {

constexpr std::uint32_t kWholeSector = ~std::uint32_t{0};

unsigned with_their_pairs(unsigned sectors) {
  return sectors | (sectors & 0b0101U) << 1U | (sectors & 0b1010U) >> 1U;
}

}  // namespace

unsigned L1Cache::load(const LineRequest& request, std::uint32_t block) {
  Line& line = known_[request.number];
  line.is_common |= line.sectors != 0 && line.first_block != block;
  const double distance = (fills_ - line.last_use) * (line.is_common ? 1 : blocks_at_once_);
  if (line.sectors == 0 || distance > lines_) {
    line = {.first_block = block};
    ++fills_;
  }
  line.last_use = fills_;
  const unsigned missing = request.sectors() & ~line.sectors;
  line.sectors |= missing;
  return missing;
}

L2Cache::Line& L2Cache::use(std::uint64_t number, std::uint32_t block) {
  Line& line = known_[number];
  const double distance = (filled_ - line.last_use) * (line.block == block ? blocks_at_once_ : 1);
  if (distance > bytes_) {
    evictions_ += line.fetched != 0 ? 1 : 0;
    line = {};
  }
  line.last_use = filled_;
  line.block = block;
  return line;
}

L2Cache::Traffic L2Cache::load(std::uint64_t number, unsigned sectors, std::uint32_t block) {
  Line& line = use(number, block);
  for (unsigned i = 0; i < kSectorsPerLine; ++i) {
    if (line.written[i] == kWholeSector) sectors &= ~bit(i);
  }
  const unsigned missing = with_their_pairs(sectors & ~line.fetched) & ~line.fetched;
  line.fetched |= missing;
  const unsigned bytes = std::popcount(missing) * kSectorBytes;
  line.last_use = filled_ += bytes;
  return {bytes, missing != 0 ? 1U : 0U};
}

L2Cache::Traffic L2Cache::store(const LineRequest& request, std::uint32_t block) {
  Line& line = use(request.number, block);
  Traffic traffic{.visits = line.written == decltype(line.written){} ? 1U : 0U};
  const auto partial_bytes = [](std::uint32_t written) {
    return written != 0 && written != kWholeSector ? int{kSectorBytes} : 0;
  };
  for (const unsigned i : each(request.sectors())) {
    const std::uint32_t before = std::exchange(line.written[i], line.written[i] | request.bytes[i]);
    if (before == 0) traffic.bytes += kSectorBytes;
    if (has(line.fetched, i)) continue;
    traffic.partial_bytes += partial_bytes(line.written[i]) - partial_bytes(before);
    if (before == 0) filled_ += kSectorBytes;
  }
  line.last_use = filled_;
  return traffic;
}

}  // namespace warpschool::sim
