// Floating-point formats as bits, and exact rounding to each.
//
// A long double holds every value of every PTX type exactly, 64-bit integers too, so each
// conversion is one exact step in and one rounding out.
#pragma once

#include <array>
#include <cstdint>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

using Real = long double;

// `type` is a float type that is not a pair.
Real to_real(std::uint64_t bits, Type type, bool flush_subnormals = false);
std::uint64_t from_real(Real value, Type type, Rounding rounding = Rounding::kNearestEven);

Real round_to_integer(Real value, Rounding rounding);

// a + b, rounded so that rounding it again to a narrower type is as good as rounding once.
Real sticky_sum(Real a, Real b);

inline bool has_result_modifiers(const Instruction& instruction) {
  return instruction.flush_subnormals || instruction.saturate || instruction.relu;
}

// Applies an instruction's .ftz, .sat and .relu to a result.
std::uint64_t finish(const Instruction& instruction, std::uint64_t bits, Type type);

// Calls `element(inputs)` once, or for a pair once on each half, and packs the results.
template <class Element>
std::uint64_t for_each_half(Type type, const std::uint64_t* in, Element element) {
  if (!type.pair) return element(in);
  const std::array<std::uint64_t, 3> low = {in[0] & 0xffffU, in[1] & 0xffffU, in[2] & 0xffffU};
  const std::array<std::uint64_t, 3> high = {in[0] >> 16U, in[1] >> 16U, in[2] >> 16U};
  return (element(low.data()) & 0xffffU) | element(high.data()) << 16U;
}

}  // namespace warpschool::sim
