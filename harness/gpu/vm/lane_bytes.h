// Moves each lane's bytes between memory and a row of values, once the Resolver has allowed it.
#pragma once

#include "gpu/vm/resolver.h"

namespace warpschool::sim {

template <class T>
[[gnu::always_inline]] inline void offset_row(const Lanes<T>& row, std::uint64_t offset,
                                              bool shared, Addresses& __restrict addresses) {
  const std::uint64_t window = shared ? kSharedWindow : 0;
  const std::uint64_t kept = low_bits(shared ? 32 : 64);
  using Narrow [[gnu::vector_size(sizeof(T) * 4), gnu::aligned(1), gnu::may_alias]] = T;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    const Chunk wide =
        __builtin_convertvector(*reinterpret_cast<const Narrow*>(&row.at[lane]), Chunk);
    *reinterpret_cast<Chunk*>(&addresses[lane]) = window | ((wide + offset) & kept);
  }
}

[[gnu::always_inline]] inline void find_addresses(const Frame& frame, const Operand& base,
                                                  bool shared, std::uint64_t offset,
                                                  Addresses& __restrict addresses) {
  if (base.width == Operand::kWide && !shared) {
    offset_row(frame.row<std::uint64_t>(base), offset, false, addresses);
  } else if (base.width == Operand::kWide) {
    offset_row(frame.row<std::uint64_t>(base), offset, shared, addresses);
  } else {
    offset_row(frame.row<std::uint32_t>(base), offset, shared, addresses);
  }
}

template <unsigned kBytes>
[[gnu::always_inline]] inline void copy_in_chunks(std::uint8_t* to, const std::uint8_t* from) {
  if constexpr (kBytes < sizeof(Chunk)) {
    std::memcpy(to, from, kBytes);
  } else {
    for (unsigned at = 0; at < kBytes; at += sizeof(Chunk))
      *reinterpret_cast<Chunk*>(to + at) = *reinterpret_cast<const Chunk*>(from + at);
  }
}

template <unsigned kSize>
[[gnu::always_inline]] inline void read_lanes(const Region& region, const Addresses& addresses,
                                              std::uint8_t* __restrict values) {
  const std::uint8_t* bytes = region.bytes;
  const std::uint64_t base = region.base;
  const auto value = [&](std::size_t lane) { return values + lane * kSize; };
  if (region.pattern == Pattern::kRuns) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; lane += kPieceLanes)
      copy_in_chunks<kPieceLanes * kSize>(value(lane), bytes + (addresses[lane] - base));
  } else if (region.lanes == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(value(lane), bytes + (addresses[lane] - base), kSize);
  } else {
    for (const unsigned lane : each(region.lanes))
      std::memcpy(value(lane), bytes + (addresses[lane] - base), kSize);
  }
}

// Returns the lanes that changed something.
template <unsigned kSize>
[[gnu::always_inline]] inline Mask write_lanes(const Region& region, const Addresses& addresses,
                                               const std::uint8_t* __restrict values) {
  Mask changing = 0;
  if (kSize == sizeof(std::uint32_t) && region.pattern == Pattern::kRuns) {
    Lanes<std::uint32_t> before;
    auto* kept = reinterpret_cast<std::uint8_t*>(&before);
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kWarpSize; lane += kPieceLanes) {
      std::uint8_t* target = region.bytes + (addresses[lane] - region.base);
      copy_in_chunks<sizeof(Chunk)>(kept + lane * kSize, target);
      copy_in_chunks<sizeof(Chunk)>(target, values + lane * kSize);
    }
    const auto& after = *reinterpret_cast<const Lanes<std::uint32_t>*>(values);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      changing |= -static_cast<Mask>(before.at[lane] != after.at[lane]) & kLaneBits[lane];
    return changing;
  }
  for (const unsigned lane : each(region.lanes)) {
    std::uint8_t* target = region.bytes + (addresses[lane] - region.base);
    const std::uint8_t* value = values + std::size_t{lane} * kSize;
    changing |= Mask{std::memcmp(target, value, kSize) != 0} << lane;
    std::memcpy(target, value, kSize);
  }
  return changing;
}

// After a store of values that are all defined.
inline void define_lanes(const Region& region, const Addresses& addresses, unsigned size) {
  if (region.definedness->all_defined()) return;
  if (region.pattern == Pattern::kRuns) {
    for (unsigned lane = 0; lane < kWarpSize; lane += kPieceLanes)
      region.definedness->define(addresses[lane] - region.base, std::size_t{kPieceLanes} * size);
  } else if (!region.is_defined(addresses, size)) {
    for (const unsigned lane : each(region.lanes))
      region.definedness->write(addresses[lane] - region.base, size, {});
  }
}

}  // namespace warpschool::sim
