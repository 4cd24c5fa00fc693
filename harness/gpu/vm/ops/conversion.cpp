// cvt, as the PTX ISA manual's "Data Movement and Conversion Instructions" gives it.
//
// The host's own conversions serve for the common pairs of types. The rest go by way of an exact
// value.
#include <algorithm>
#include <cmath>

#include "gpu/vm/ops/floats.h"
#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

Real source_value(I i, U64 bits) {
  const Type type = i.input(0).type;
  // .ftz concerns single precision alone.
  if (type.is_float()) return to_real(bits, type, i.flush_subnormals && type == kF32);
  return type.is_signed() ? static_cast<Real>(static_cast<std::int64_t>(bits))
                          : static_cast<Real>(bits);
}

U64 clamp_to(Type type, Real value) {
  const U64 highest = low_bits(type.bits - (type.is_signed() ? 1 : 0));
  const Real lowest = type.is_signed() ? -static_cast<Real>(highest) - 1 : 0;
  value = std::clamp(value, lowest, static_cast<Real>(highest));
  return value < 0 ? static_cast<std::int64_t>(value) : static_cast<U64>(value);
}

U64 to_integer(I i, In in) {
  const Real value = source_value(i, in[0]);
  if (!std::isnan(value)) return clamp_to(i.type, round_to_integer(value, i.rounding));
  return i.type.bits == 64 || i.input(0).type == kF64 ? 1ULL << (i.type.bits - 1U) : 0;
}

U64 one_float(I i, U64 bits) {
  const Type type = i.type.element();
  Real value = source_value(i, bits);
  const auto form = std::get<ConversionForm>(i.form);
  if (form.to_integral) value = round_to_integer(value, i.rounding);
  U64 result = from_real(value, type, i.rounding);
  if (form.to_finite && std::isinf(to_real(result, type))) {
    result = from_real(std::copysign(0x1p200L, value), type, Rounding::kZero);
  }
  return type == kF32 || i.saturate || i.relu ? finish(i, result, type) : result;
}

U64 to_float(I i, In in) {
  return i.type.pair ? one_float(i, in[0]) << 16U | one_float(i, in[1]) : one_float(i, in[0]);
}

// A value out of range saturates, and NaN gives 0.
[[gnu::always_inline]] inline S32 truncated(float value) {
  constexpr float kLargestInRange = 0x1.fffffep30F;
  const float low = value > -0x1p31F ? value : -0x1p31F;
  const auto whole = static_cast<S32>(low < kLargestInRange ? low : kLargestInRange);
  return (whole | (-S32{value > kLargestInRange} & INT32_MAX)) & -S32{!std::isnan(value)};
}

Semantics choose_conversion(I i) {
  const Type to = i.type;
  const Type from = i.input(0).type;
  const auto form = std::get<ConversionForm>(i.form);
  const bool plain = !has_result_modifiers(i) && !form.to_finite;
  if (plain && i.rounding == Rounding::kZero && to == kS32 && from == kF32)
    return lift<truncated>(i);
  if (plain && i.rounding == Rounding::kNearestEven && !form.to_integral) {
    if (to == kF32 && from == kS32) return lift<converted<float, S32>>(i);
    if (to == kF32 && from == kU32) return lift<converted<float, U32>>(i);
    if (to == kF32 && from == kF64) return lift<converted<float, double>>(i);
    if (to == kF64 && from == kS32) return lift<converted<double, S32>>(i);
    if (to == kF64 && from == kF32) return lift<converted<double, float>>(i);
  }
  return {run_by_lane, to.is_float() ? to_float : to_integer};
}

// Two integers, each clamped to a narrow type, side by side below the rest of a third.
U64 clamped_and_packed(I i, In in) {
  const auto part = [&](U64 bits) {
    return clamp_to(i.type, source_value(i, bits)) & low_bits(i.type.bits);
  };
  return (in[2] << i.type.bits | part(in[0])) << i.type.bits | part(in[1]);
}

}  // namespace

Definitions conversion_definitions() {
  return {{Opcode::kCvt, choose_conversion}, {Opcode::kCvtPack, clamped_and_packed}};
}

}  // namespace warpschool::sim
