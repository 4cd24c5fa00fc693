// CUDA's `half`, for the files of a lesson that the host compiler builds: its cases and its oracle.
// The format is IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
#pragma once

#include <warpschool/cases.h>

// CUDA's own name, which the symbol of an entry function contains.
struct __half {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  std::uint16_t bits;
};

namespace warpschool {

using Half = __half;

inline double from_half(Half number) {
  const unsigned exponent = number.bits >> 10U & 31U;
  const unsigned fraction = number.bits & 1023U;
  double size = fraction == 0 ? __builtin_inf() : __builtin_nan("");
  if (exponent == 0) size = fraction * 0x1p-24;
  if (exponent > 0 && exponent < 31) size = (1024 + fraction) * 0x1p-25 * (1U << exponent);
  return number.bits >> 15U == 0 ? size : -size;
}

// Rounds to the nearest, and on a tie to the even one.
inline Half to_half(double value) {
  constexpr unsigned kInfinity = 0x7c00;
  const double size = __builtin_fabs(value);
  unsigned bits = __builtin_isnan(value) ? kInfinity + 512 : kInfinity;
  if (size < 0x1p16) {
    const int exponent = size < 0x1p-14 ? -14 : __builtin_ilogb(size);
    // The leading 1 of a normal number, or a fraction that rounds up, carries into the exponent.
    bits = (exponent + 14) * 1024 +
           static_cast<int>(__builtin_rint(__builtin_ldexp(size, 10 - exponent)));
  }
  return {static_cast<std::uint16_t>(__builtin_signbit(value) ? bits | 0x8000U : bits)};
}

template <>
inline Field number_field<Half>(const char* name, std::size_t offset, Tolerance tolerance) {
  return {name, offset, sizeof(Half), NumberKind::kFloat, tolerance};
}

}  // namespace warpschool
