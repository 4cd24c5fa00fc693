// A warp's 32 lanes, and sets of them as bit masks.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

// For a function that loops over all lanes: the widest vectors are chosen when the program starts.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WARPSCHOOL_WIDE [[gnu::target_clones("avx2", "default")]]
#else
#define WARPSCHOOL_WIDE
#endif

namespace warpschool::sim {

using Mask = std::uint32_t;

inline constexpr unsigned kWarpSize = 32;
inline constexpr Mask kAllLanes = ~Mask{0};

template <class T>
using PerLane = std::array<T, kWarpSize>;

constexpr Mask bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has(Mask lanes, unsigned lane) { return (lanes >> lane & 1U) != 0; }
constexpr unsigned first_lane(Mask lanes) { return std::countr_zero(lanes); }

// bit(), in a form that a loop over all lanes can be vectorised with.
inline constexpr PerLane<Mask> kLaneBits = [] {
  PerLane<Mask> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = bit(lane);
  return bits;
}();

constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~0ULL : (1ULL << count) - 1;
}

// for (const unsigned lane : each(lanes))
class LaneRange {
 public:
  explicit constexpr LaneRange(Mask lanes) : lanes_(lanes) {}
  [[nodiscard]] constexpr LaneRange begin() const { return *this; }
  [[nodiscard]] static constexpr LaneRange end() { return LaneRange(0); }
  constexpr unsigned operator*() const { return first_lane(lanes_); }
  constexpr void operator++() { lanes_ &= lanes_ - 1; }
  constexpr bool operator==(const LaneRange&) const = default;

 private:
  Mask lanes_;
};

constexpr LaneRange each(Mask lanes) { return LaneRange(lanes); }

}  // namespace warpschool::sim
