// Shared memory serves 128 bytes a pass, one word from each of 32 banks. So a warp's 8-byte
// accesses go half a warp at a time and its 16-byte ones a quarter, and only lanes served together
// conflict.
#include "gpu/timing/memory_model.h"

#include <algorithm>

namespace warpschool::sim {
namespace {

using Addresses = PerLane<std::uint64_t>;

constexpr unsigned kBankBytes = 4;
constexpr unsigned kBanks = 32;

// Leaves the distinct values of address / unit at the front of `units`, and returns how many.
unsigned distinct_units(const Addresses& addresses, Mask lanes, unsigned unit, Addresses& units) {
  unsigned count = 0;
  for (const unsigned lane : each(lanes)) units[count++] = addresses[lane] / unit;
  if (!std::is_sorted(units.begin(), units.begin() + count))
    std::sort(units.begin(), units.begin() + count);
  return std::unique(units.begin(), units.begin() + count) - units.begin();
}

bool pairs_agree(const Addresses& addresses, Mask lanes, unsigned distance) {
  for (const unsigned lane : each(lanes)) {
    if (has(lanes, lane ^ distance) && addresses[lane] != addresses[lane ^ distance]) return false;
  }
  return true;
}

}  // namespace

unsigned count_sectors(const Addresses& addresses, Mask lanes) {
  Addresses sectors;
  return distinct_units(addresses, lanes, kSectorBytes, sectors);
}

unsigned count_bypassing_sectors(const Addresses& addresses, Mask lanes) {
  constexpr unsigned kQuarter = kWarpSize / 4;
  unsigned sectors = 0;
  for (const unsigned lane : each(lanes)) {
    unsigned earlier_in_line = 0;
    for (unsigned other = lane - lane % kQuarter; other < lane; ++other) {
      if (has(lanes, other) && addresses[other] / kLineBytes == addresses[lane] / kLineBytes)
        ++earlier_in_line;
    }
    if (earlier_in_line % 2 == 0) ++sectors;
  }
  return sectors;
}

BankPasses count_passes(const Addresses& addresses, Mask lanes, unsigned size) {
  const unsigned unit = std::max(size, kBankBytes);
  const unsigned units_per_pass = kBanks * kBankBytes / unit;
  // Where neighbours ask for the same bytes, twice as many lanes are served together.
  const bool paired =
      unit > kBankBytes && (pairs_agree(addresses, lanes, 1) || pairs_agree(addresses, lanes, 2));
  const unsigned together = paired ? 2 * units_per_pass : units_per_pass;
  BankPasses found;
  for (unsigned first = 0; first < kWarpSize; first += together) {
    Addresses units;
    const unsigned count = distinct_units(
        addresses, lanes & static_cast<Mask>(low_bits(together) << first), unit, units);
    std::array<unsigned, kBanks> load{};
    unsigned passes = 1;
    for (unsigned i = 0; i < count; ++i)
      passes = std::max(passes, ++load[units[i] % units_per_pass]);
    found.fewest += count == 0 ? 0 : 1;
    found.conflicts += passes - 1;
  }
  return found;
}

unsigned most_lanes_alike(const Addresses& addresses, Mask lanes) {
  unsigned most = 0;
  for (Mask left = lanes; left != 0;) {
    const std::uint64_t address = addresses[first_lane(left)];
    Mask alike = 0;
    for (const unsigned lane : each(left)) alike |= addresses[lane] == address ? bit(lane) : 0;
    most = std::max<unsigned>(most, std::popcount(alike));
    left &= ~alike;
  }
  return most;
}

unsigned most_lanes_in_a_bank(const Addresses& addresses, Mask lanes) {
  std::array<unsigned, kBanks> load{};
  for (const unsigned lane : each(lanes)) ++load[addresses[lane] / kBankBytes % kBanks];
  return std::ranges::max(load);
}

LineRequests::LineRequests(const Addresses& addresses, Mask lanes, unsigned size) {
  for (const unsigned lane : each(lanes)) {
    const std::uint64_t number = addresses[lane] / kLineBytes;
    // A lane most often shares its line with the one before.
    unsigned at = count_;
    while (at > 0 && lines_[at - 1].number != number) --at;
    if (at == 0) lines_[(at = ++count_) - 1] = {number, {}, 0};
    const unsigned offset = addresses[lane] % kLineBytes;
    lines_[at - 1].bytes[offset / kSectorBytes] |= low_bits(size) << offset % kSectorBytes;
    lines_[at - 1].lanes |= bit(lane);
  }
}

}  // namespace warpschool::sim
