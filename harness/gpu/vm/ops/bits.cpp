// The PTX ISA manual's "Logic and Shift Instructions", and those that count or rearrange bits.
#include <algorithm>
#include <bit>

#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

constexpr U64 kNotFound = 0xffffffff;

template <class T>
T bit_and(T a, T b) {
  return a & b;
}
template <class T>
T bit_or(T a, T b) {
  return a | b;
}
template <class T>
T bit_xor(T a, T b) {
  return a ^ b;
}
template <class T>
T bit_not(T a) {
  return ~a;
}

template <auto k32, auto k64>
Semantics bitwise(I i) {
  return i.type == kPred ? on_predicates<k32>() : by_width<k32, k64>(i);
}

// An amount past the width shifts every bit out. Masks, unlike branches, can be vectorised.
template <class T>
T shift_left(T a, U32 amount) {
  constexpr U32 kBits = 8 * sizeof(T);
  return (a << (amount % kBits)) & -T{amount < kBits};
}

template <class T>
T shift_right(T a, U32 amount) {
  constexpr U32 kBits = 8 * sizeof(T);
  if (std::is_signed_v<T>) return a >> std::min(amount, kBits - 1);
  return (a >> (amount % kBits)) & -T{amount < kBits};
}

U64 logical_not(I /*i*/, In in) { return in[0] == 0 ? 1 : 0; }
U64 population(I /*i*/, In in) { return std::popcount(in[0]); }
U64 leading_zeros(I i, In in) { return std::countl_zero(in[0]) - (64 - i.type.bits); }

U64 reversed(I i, In in) {
  U64 result = 0;
  for (unsigned k = 0; k < i.type.bits; ++k) result = result << 1U | (in[0] >> k & 1U);
  return result;
}

U64 highest_bit(I i, In in) {
  const U64 value = i.type.is_signed() && static_cast<std::int64_t>(in[0]) < 0 ? ~in[0] : in[0];
  if (value == 0) return kNotFound;
  const U64 position = std::bit_width(value) - 1;
  return i.opcode == Opcode::kBfindShiftamt ? i.type.bits - 1 - position : position;
}

// The in[2]th set bit counting from bit in[1], upwards or, if negative, downwards.
U64 nth_set_bit(I /*i*/, In in) {
  const auto offset = static_cast<std::int32_t>(in[2]);
  if (offset == 0) return in[1] < 32 && has(in[0], in[1]) ? in[1] : kNotFound;
  std::int64_t remaining = std::abs(std::int64_t{offset});
  for (U64 position = in[1]; position<32; position += offset> 0 ? 1 : -1) {
    if (has(in[0], position) && --remaining == 0) return position;
  }
  return kNotFound;
}

U64 extract_field(I i, In in) {
  const U64 start = in[1] & 0xffU;
  const U64 length = in[2] & 0xffU;
  if (length == 0) return 0;
  const U64 shifted =
      i.type.is_signed() ? shift_right<S64>(in[0], start) : shift_right<U64>(in[0], start);
  return Type{i.type.kind, static_cast<std::uint8_t>(std::min<U64>(length, 64))}.extend(shifted);
}

U64 insert_field(I i, In in) {
  const U64 start = in[2] & 0xffU;
  if (start >= i.type.bits) return in[1];
  const U64 field = low_bits(in[3] & 0xffU) << start;
  return (in[1] & ~field) | (in[0] << start & field);
}

U64 clamp_or_wrap(I i, U64 amount) { return i.saturate ? std::min<U64>(amount, 32) : amount & 31U; }

U64 funnel_shift(I i, In in) {
  const U64 both = in[1] << 32U | in[0];
  const U64 amount = clamp_or_wrap(i, in[2]);
  return i.opcode == Opcode::kShfL ? both << amount >> 32U : both >> amount;
}

U64 extend_from(I i, In in) {
  const auto width = static_cast<std::uint8_t>(clamp_or_wrap(i, in[1] & low_bits(32)));
  return width == 0 ? 0 : Type{i.type.kind, width}.extend(in[0]);
}

U64 bit_mask(I i, In in) { return low_bits(clamp_or_wrap(i, in[1])) << clamp_or_wrap(i, in[0]); }

U64 permute(I i, In in) {
  // For each mode but the general one, the selector that the low two bits of in[2] stand for.
  static constexpr std::array<std::array<U64, 4>, 6> kSelectors = {
      {{0x3210, 0x4321, 0x5432, 0x6543},
       {0x5670, 0x6701, 0x7012, 0x0123},
       {0x0000, 0x1111, 0x2222, 0x3333},
       {0x3210, 0x3211, 0x3222, 0x3333},
       {0x0000, 0x1110, 0x2210, 0x3210},
       {0x1010, 0x3232, 0x1010, 0x3232}}};
  const auto mode = std::get<PermuteMode>(i.form);
  const U64 selector = mode == PermuteMode::kGeneral
                           ? in[2]
                           : kSelectors[static_cast<std::size_t>(mode)][in[2] & 3U];
  const U64 bytes = in[1] << 32U | in[0];
  U64 result = 0;
  for (unsigned k = 0; k < 4; ++k) {
    const U64 choice = selector >> (4 * k);
    U64 byte = bytes >> (8 * (choice & 7U)) & 0xffU;
    if ((choice & 8U) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << (8 * k);
  }
  return result;
}

U64 look_up_logic(I /*i*/, In in) {
  U64 result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const auto term = [&](unsigned k) { return has(row, 2 - k) ? in[k] : ~in[k]; };
    if (has(in[3], row)) result |= term(0) & term(1) & term(2);
  }
  return result;
}

}  // namespace

Definitions bit_definitions() {
  using enum Opcode;
  return {
      {kAnd, bitwise<bit_and<U32>, bit_and<U64>>},
      {kOr, bitwise<bit_or<U32>, bit_or<U64>>},
      {kXor, bitwise<bit_xor<U32>, bit_xor<U64>>},
      {kNot, bitwise<bit_not<U32>, bit_not<U64>>},
      {kCnot, logical_not},
      {kLop3, look_up_logic},
      {kShl, by_width<shift_left<U32>, shift_left<U64>>},
      {kShr,
       by_sign_and_width<shift_right<S32>, shift_right<S64>, shift_right<U32>, shift_right<U64>>},
      {kShfL, funnel_shift},
      {kShfR, funnel_shift},
      {kPopc, population},
      {kClz, leading_zeros},
      {kBfind, highest_bit},
      {kBfindShiftamt, highest_bit},
      {kFns, nth_set_bit},
      {kBrev, reversed},
      {kBfe, extract_field},
      {kBfi, insert_field},
      {kSzext, extend_from},
      {kBmsk, bit_mask},
      {kPrmt, permute}};
}

}  // namespace warpschool::sim
