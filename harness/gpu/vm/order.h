// The one source of every choice of order: among streams, resident blocks, warps and lanes.
//
// A GPU promises none of these orders, so a right program gives the same results in all. Each block
// gets a Shuffler of its own, derived from the seed, so a block's choices do not depend on which
// blocks ran before it, or on which core. The generator is SplitMix64 (Steele, Lea and Flood, "Fast
// splittable pseudorandom number generators", 2014).
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "schema/config.h"

namespace warpschool::sim {

constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

// An order of the numbers below a power of two. An odd stride reaches each of them once.
struct Permutation {
  unsigned size = 1;
  unsigned first = 0;
  unsigned stride = 1;

  [[nodiscard]] unsigned operator[](unsigned i) const { return (first + i * stride) & (size - 1); }
};

class Shuffler {
 public:
  Shuffler() = default;
  Shuffler(Order order, std::uint64_t seed) : order_(order), state_(seed) {}

  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] Shuffler derive(std::uint64_t number) const {
    return {order_, mix_bits(state_ + mix_bits(number + 1))};
  }

  // Quick enough for every atomic. It may hold numbers from `count` on, which the caller skips.
  Permutation permutation(unsigned count) {
    const unsigned size = std::bit_ceil(count);
    if (order_ == Order::kIndex) return {size};
    if (order_ == Order::kReverse) return {size, size - 1, size - 1};
    const std::uint64_t bits = next();
    return {size, static_cast<unsigned>(bits), static_cast<unsigned>(bits >> 32U) | 1U};
  }

  // `items` are in index order.
  template <class T>
  void arrange(std::span<T> items) {
    if (order_ == Order::kReverse) std::reverse(items.begin(), items.end());
    if (order_ != Order::kShuffled) return;
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[next() % left]);
  }

 private:
  std::uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }

  Order order_ = Order::kIndex;
  std::uint64_t state_ = 0;
};

}  // namespace warpschool::sim
