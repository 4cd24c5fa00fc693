// Every format is described by its two field widths, and handled by the same code.
#include "gpu/vm/ops/floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace warpschool::sim {
namespace {

static_assert(std::numeric_limits<Real>::digits >= 64);

struct Format {
  int exponent_bits;
  int fraction_bits;
  int unused_bits = 0;  // below the fraction

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] std::uint64_t infinity() const { return low_bits(exponent_bits) << fraction_bits; }
  [[nodiscard]] std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }
};

Format format_of(Type type) {
  if (type.kind == Type::kBfloat) return {8, 7};
  if (type.kind == Type::kTensorFloat) return {8, 10, 13};
  if (type.bits == 16) return {5, 10};
  return type.bits == 32 ? Format{8, 23} : Format{11, 52};
}

bool is_subnormal(std::uint64_t bits, const Format& format) {
  return (bits >> format.unused_bits & format.infinity()) == 0;
}

std::uint64_t encode_magnitude(Real value, const Format& format, Rounding rounding) {
  if (value == 0) return 0;
  if (std::isinf(value)) return format.infinity();
  const int exponent = std::max(std::ilogb(value), 1 - format.bias());
  if (exponent <= format.bias()) {
    const Real steps =
        round_to_integer(std::ldexp(value, format.fraction_bits - exponent), rounding);
    // A carry out of the fraction lands in the exponent, which is just what is wanted.
    return (static_cast<std::uint64_t>(exponent + format.bias() - 1) << format.fraction_bits) +
           static_cast<std::uint64_t>(std::fabs(steps));
  }
  const bool towards_zero =
      rounding == Rounding::kZero || rounding == (value > 0 ? Rounding::kDown : Rounding::kUp);
  return format.infinity() - (towards_zero ? 1 : 0);
}

}  // namespace

Real to_real(std::uint64_t bits, Type type, bool flush_subnormals) {
  const Format format = format_of(type);
  if (flush_subnormals && is_subnormal(bits, format)) bits &= 1ULL << (type.bits - 1U);
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.kind == Type::kBfloat) bits <<= 16U;
  if (type.kind == Type::kTensorFloat) bits &= ~low_bits(format.unused_bits);
  if (format.exponent_bits == 8) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  // A half's fields, placed in a float, are right but for the difference of the two biases.
  const auto fields = static_cast<std::uint32_t>((bits & 0x7fffU) << 13U);
  const float magnitude = (bits & format.infinity()) == format.infinity()
                              ? std::bit_cast<float>(fields | 0x7f800000U)
                              : std::bit_cast<float>(fields) * 0x1p112F;
  return (bits & format.sign()) != 0 ? -magnitude : magnitude;
}

std::uint64_t from_real(Real value, Type type, Rounding rounding) {
  const Format format = format_of(type);
  if (type == kF64 && (rounding == Rounding::kNearestEven || std::isnan(value))) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  }
  // Below double precision a GPU has one NaN, with every bit set but the sign.
  if (std::isnan(value)) return (format.sign() - 1) << format.unused_bits;
  if (type == kF32 && rounding == Rounding::kNearestEven) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  const std::uint64_t sign = std::signbit(value) ? format.sign() : 0;
  return (sign | encode_magnitude(value, format, rounding)) << format.unused_bits;
}

Real round_to_integer(Real value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kNearestEven:
      return std::rint(value);
    case Rounding::kNearestAway:
      return std::round(value);
    case Rounding::kZero:
      return std::trunc(value);
    case Rounding::kDown:
      return std::floor(value);
    case Rounding::kUp:
      break;
  }
  return std::ceil(value);
}

// Rounding to odd: an inexact sum never looks like a tie, or like an exact value.
Real sticky_sum(Real a, Real b) {
  const Real sum = a + b;
  const Real b_part = sum - a;
  const Real error = (a - (sum - b_part)) + (b - b_part);
  if (error == 0 || !std::isfinite(sum)) return sum;
  unsigned char lowest_byte = 0;
  std::memcpy(&lowest_byte, &sum, 1);
  const Real infinity = std::numeric_limits<Real>::infinity();
  return lowest_byte % 2 == 1 ? sum : std::nextafter(sum, error > 0 ? infinity : -infinity);
}

std::uint64_t finish(const Instruction& instruction, std::uint64_t bits, Type type) {
  if (!has_result_modifiers(instruction)) return bits;
  const Real value = to_real(bits, type, instruction.flush_subnormals);
  if (instruction.saturate) return value > 0 ? from_real(std::min<Real>(value, 1), type) : 0;
  return instruction.relu && value <= 0 ? 0 : from_real(value, type);
}

}  // namespace warpschool::sim
