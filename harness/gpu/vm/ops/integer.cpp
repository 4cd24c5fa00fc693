// The PTX ISA manual's "Integer Arithmetic Instructions", and those of extended precision.
//
// Arithmetic that wraps is done on unsigned types, where C++ defines it, whatever the type's sign.
#include <algorithm>
#include <limits>

#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

template <class T>
T multiply_add(T a, T b, T c) {
  return a * b + c;
}

template <class Wide, class T>
Wide wide_product(T a, T b) {
  return Wide{a} * b;
}

template <class Wide, class T>
U64 wide_multiply_add(T a, T b, U64 c) {
  return wide_product<Wide>(a, b) + c;
}

template <class T>
T negation(T a) {
  return -a;
}

template <class T>
T minimum(T a, T b) {
  return b < a ? b : a;
}

template <class T>
T maximum(T a, T b) {
  return a < b ? b : a;
}

// The manual leaves division by zero to the machine, and a GPU gives all ones. The host would trap
// on that, and on the lowest value divided by -1.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return ~T{0};
  return std::is_signed_v<T> && b == ~T{0} ? negation<BitsOf<T>>(a) : a / b;
}

template <class T>
T modulo(T a, T b) {
  if (b == 0) return ~T{0};
  return std::is_signed_v<T> && b == ~T{0} ? 0 : a % b;
}

// kIndex: the address of an element whose size is a power of two.
template <class T>
U64 element_address(U64 base, T index, Uniform shift) {
  return base + (static_cast<U64>(index) << static_cast<U32>(shift));
}

template <auto kSigned, auto kUnsigned>
Semantics by_sign(I i) {
  return i.type.is_signed() ? lift<kSigned>(i) : lift<kUnsigned>(i);
}

U64 element_of_size(S32 index, Uniform size, U64 base) {
  return element_address(base, index,
                         static_cast<Uniform>(std::countr_zero(static_cast<U32>(size))));
}

// This is how optimised code reaches an element, and a shift is quicker than a product.
Semantics choose_wide_multiply_add(I i) {
  const auto size = static_cast<S32>(constant_input(i, 1).value_or(0));
  if (i.type == kS32 && size > 0 && std::has_single_bit(static_cast<U32>(size)))
    return lift<element_of_size>(i);
  return by_sign<wide_multiply_add<S64, S32>, wide_multiply_add<U64, U32>>(i);
}

template <auto kFunction, class T>
[[gnu::always_inline]] inline void run_division(Step& step, I instruction) {
  Mask by_zero = 0;
  const Lanes<T>& divisors = step.frame.row<T>(instruction.input(1));
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    by_zero |= -static_cast<Mask>(divisors.at[lane] == 0) & kLaneBits[lane];
  Lifted<kFunction>::run(step, instruction);
  if ((by_zero & step.lanes) != 0) taint_quotients(step, instruction, by_zero & step.lanes);
}

void run_narrow_division(Step& step, I instruction) {
  Mask by_zero = 0;
  for (const unsigned lane : each(step.lanes))
    by_zero |= step.frame.get(instruction.input(1), lane) == 0 ? bit(lane) : 0;
  run_by_lane(step, instruction);
  if (by_zero != 0) taint_quotients(step, instruction, by_zero);
}

template <auto kFunction, class T>
Semantics lift_division(I i) {
  return {
      Lifted<kFunction>::fits(i) ? vectorised<run_division<kFunction, T>>() : run_narrow_division,
      Lifted<kFunction>::evaluate};
}

template <class T>
Semantics division_of(I i) {
  return i.opcode == Opcode::kDiv ? lift_division<quotient<T>, T>(i)
                                  : lift_division<modulo<T>, T>(i);
}

Semantics choose_division(I i) {
  if (i.type.bits == 32) return i.type.is_signed() ? division_of<S32>(i) : division_of<U32>(i);
  return i.type.is_signed() ? division_of<S64>(i) : division_of<U64>(i);
}

// .sat is for s32 alone, so the exact result fits in 64 bits.
template <LaneFunction kExact>
U64 saturated(I i, In in) {
  using Limits = std::numeric_limits<S32>;
  const U64 exact = kExact(i, in);
  return i.saturate ? std::clamp<S64>(exact, Limits::min(), Limits::max()) : exact;
}

template <auto k32, auto k64>
Semantics wrapping_or_saturating(I i) {
  if (i.saturate) return {run_by_lane, saturated<Lifted<k64>::evaluate>};
  return by_width<k32, k64>(i);
}

U64 high_product(I i, In in) {
  if (!i.type.is_signed()) return static_cast<U128>(in[0]) * in[1] >> i.type.bits;
  return static_cast<S128>(static_cast<S64>(in[0])) * static_cast<S64>(in[1]) >> i.type.bits;
}

// 32 bits of a 48-bit product, from bit `kFirst` up.
template <unsigned kFirst>
U64 product24(I i, In in) {
  const Type narrow{i.type.kind, 24};
  return i.type.extend(static_cast<S64>(narrow.extend(in[0]) * narrow.extend(in[1])) >> kFirst);
}

template <LaneFunction kProduct>
U64 plus_third(I i, In in) {
  return kProduct(i, in) + in[2];
}

// in[2] is the carry. The result is the sum, or the carry out of it.
template <bool kSubtracts, bool kGivesCarry>
U64 with_carry(I i, In in) {
  const U64 width = low_bits(i.type.bits);
  const U128 sum = U128{in[0] & width} + ((kSubtracts ? ~in[1] : in[1]) & width) + in[2];
  return kGivesCarry ? sum >> i.type.bits : sum;
}

// dp4a multiplies four bytes by four; dp2a two halves by the low or high two bytes.
template <std::uint8_t kBits, unsigned kFirstByte>
U64 dot_product(I i, In in) {
  const Type left{i.input(0).type.kind, kBits};
  const Type right{i.input(1).type.kind, 8};
  U64 sum = in[2];
  for (unsigned k = 0; k < 32 / kBits; ++k) {
    sum += left.extend(in[0] >> (k * kBits)) * right.extend(in[1] >> (8 * (k + kFirstByte)));
  }
  return sum;
}

U64 absolute_difference(I i, U64 a, U64 b) {
  const bool less = i.type.is_signed() ? static_cast<S64>(a) < static_cast<S64>(b) : a < b;
  return less ? b - a : a - b;
}

}  // namespace

Definitions integer_definitions() {
  using enum Opcode;
  return {{kAdd, wrapping_or_saturating<sum_of<U32>, sum_of<U64>>},
          {kSub, wrapping_or_saturating<difference_of<U32>, difference_of<U64>>},
          {kAddc, with_carry<false, false>},
          {kSubc, with_carry<true, false>},
          {kAddCarry, with_carry<false, true>},
          {kSubCarry, with_carry<true, true>},
          {kMulLo, by_width<product_of<U32>, product_of<U64>>},
          {kMulHi, high_product},
          {kMulWide, by_sign<wide_product<S64, S32>, wide_product<U64, U32>>},
          {kMul24Lo, product24<0>},
          {kMul24Hi, product24<16>},
          {kMadLo, wrapping_or_saturating<multiply_add<U32>, multiply_add<U64>>},
          {kMadHi, saturated<plus_third<high_product>>},
          {kMadWide, choose_wide_multiply_add},
          {kMad24Lo, saturated<plus_third<product24<0>>>},
          {kMad24Hi, saturated<plus_third<product24<16>>>},
          {kDiv, choose_division},
          {kRem, choose_division},
          {kMin, by_sign_and_width<minimum<S32>, minimum<S64>, minimum<U32>, minimum<U64>>},
          {kMax, by_sign_and_width<maximum<S32>, maximum<S64>, maximum<U32>, maximum<U64>>},
          {kNeg, by_width<negation<U32>, negation<U64>>},
          {kAbs, [](I i, In in) { return absolute_difference(i, in[0], 0); }},
          {kSad, [](I i, In in) { return absolute_difference(i, in[0], in[1]) + in[2]; }},
          {kDp4a, dot_product<8, 0>},
          {kDp2aLo, dot_product<16, 0>},
          {kDp2aHi, dot_product<16, 2>},
          {kIndex, by_sign<element_address<S32>, element_address<U32>>}};
}

}  // namespace warpschool::sim
