// The PTX ISA manual's "Floating-Point Instructions", in every format and rounding mode.
//
// Single and double precision run on the host's own unit, set to the instruction's rounding.
// The 16-bit formats are computed exactly and rounded once. An `.approx` instruction gives the
// nearest value, which is within the error that the manual allows a GPU.
#include <bit>
#include <cfenv>
#include <cmath>

#include "gpu/vm/ops/floats.h"
#include "gpu/vm/ops/lift.h"

namespace warpschool::sim {
namespace {

template <class T>
T fused(T a, T b, T c) {
  return std::fma(a, b, c);
}
template <class T>
T divided(T a, T b) {
  return a / b;
}
template <class T>
T reciprocal(T a) {
  return 1 / a;
}
template <class T>
T square_root(T a) {
  return std::sqrt(a);
}

// Runs `plain` under the instruction's rounding, .ftz and .sat.
U64 under_modifiers(I i, In in, LaneFunction plain) {
  // Volatile, so that the compiler cannot inline the work and move it across fesetround.
  const volatile LaneFunction evaluate = plain;
  static constexpr std::array kModes = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                        FE_UPWARD};
  std::array<U64, 3> inputs = {in[0], in[1], in[2]};
  for (std::size_t k = 0; i.flush_subnormals && k < i.inputs(); ++k) {
    inputs[k] = from_real(to_real(in[k], i.type, true), i.type);
  }
  const bool directed = i.rounding != Rounding::kNearestEven;
  if (directed) std::fesetround(kModes[static_cast<std::size_t>(i.rounding)]);
  const U64 result = evaluate(i, inputs.data());
  if (directed) std::fesetround(FE_TONEAREST);
  return finish(i, result, i.type);
}

template <auto kFunction>
Semantics on_host(I i) {
  if (i.rounding == Rounding::kNearestEven && !has_result_modifiers(i)) return lift<kFunction>(i);
  return {run_by_lane,
          [](I self, In in) { return under_modifiers(self, in, Lifted<kFunction>::evaluate); }};
}

Real sticky_difference(Real a, Real b) { return sticky_sum(a, -b); }
Real sticky_fused(Real a, Real b, Real c) { return sticky_sum(a * b, c); }

template <auto kExact>
U64 rounded_once(I i, In in) {
  const Type type = i.type.element();
  return for_each_half(i.type, in, [&](In x) {
    const auto input = [&](unsigned k) { return to_real(x[k], type, i.flush_subnormals); };
    Real result = 0;
    if constexpr (requires { kExact(0); }) result = kExact(input(0));
    if constexpr (requires { kExact(0, 0); }) result = kExact(input(0), input(1));
    if constexpr (requires { kExact(0, 0, 0); }) result = kExact(input(0), input(1), input(2));
    return finish(i, from_real(result, type), type);
  });
}

template <auto kSingle, auto kDouble, auto kExact>
Semantics by_precision(I i) {
  if (i.type == kF32) return on_host<kSingle>(i);
  if (i.type == kF64) return on_host<kDouble>(i);
  return {run_by_lane, rounded_once<kExact>};
}

// The fast division multiplies by a reciprocal, which is zero for the largest divisors.
U64 approximate_quotient(I i, In in) {
  const Real divisor = to_real(in[1], kF32);
  if (!(std::fabs(divisor) > 0x1p126L))
    return under_modifiers(i, in, Lifted<divided<float>>::evaluate);
  return from_real(to_real(in[0], kF32) * std::copysign(0.0L, divisor), kF32);
}

// In double precision these look only at, and give only, the upper word.
template <double (*kFunction)(double)>
U64 approximate(I i, In in) {
  const Type type = i.type.element();
  const U64 kept = type == kF64 && i.flush_subnormals ? ~low_bits(32) : ~U64{0};
  return for_each_half(i.type, in, [&](In x) {
    const auto value = static_cast<double>(to_real(x[0] & kept, type, i.flush_subnormals));
    return finish(i, from_real(kFunction(value), type), type) & kept;
  });
}

double reciprocal_root(double x) { return 1 / std::sqrt(x); }
double sine(double x) { return std::sin(x); }
double cosine(double x) { return std::cos(x); }
double logarithm(double x) { return std::log2(x); }
double power_of_two(double x) { return std::exp2(x); }
double hyperbolic_tangent(double x) { return std::tanh(x); }

template <bool kMaximum, bool kNanWins>
U64 extreme(I i, In in) {
  const Type type = i.type.element();
  return for_each_half(i.type, in, [&](In x) {
    const Real a = to_real(x[0], type, i.flush_subnormals);
    const Real b = to_real(x[1], type, i.flush_subnormals);
    if (std::isnan(a) || std::isnan(b)) return from_real(std::isnan(a) == kNanWins ? a : b, type);
    const bool a_is_less = a < b || (a == b && std::signbit(a));
    return from_real(a_is_less == kMaximum ? b : a, type);
  });
}

template <bool kNegates>
U64 with_sign(I i, In in) {
  const Type type = i.type.element();
  const U64 sign = 1ULL << (type.bits - 1U);
  return for_each_half(
      i.type, in, [&](In x) { return finish(i, kNegates ? x[0] ^ sign : x[0] & ~sign, type); });
}

U64 copy_sign(I i, In in) {
  const U64 sign = 1ULL << (i.type.bits - 1U);
  return (in[0] & sign) | (in[1] & ~sign);
}

}  // namespace

Definitions float_definitions() {
  using enum Opcode;
  return {{kAddFloat, by_precision<sum_of<float>, sum_of<double>, sticky_sum>},
          {kSubFloat, by_precision<difference_of<float>, difference_of<double>, sticky_difference>},
          {kMulFloat, by_precision<product_of<float>, product_of<double>, product_of<Real>>},
          {kFma, by_precision<fused<float>, fused<double>, sticky_fused>},
          {kDivFloat, by_precision<divided<float>, divided<double>, divided<Real>>},
          {kRcp, by_precision<reciprocal<float>, reciprocal<double>, reciprocal<Real>>},
          {kSqrt, by_precision<square_root<float>, square_root<double>, square_root<Real>>},
          {kDivApprox, approximate_quotient},
          {kRcpApprox, approximate<reciprocal<double>>},
          {kRsqrt, approximate<reciprocal_root>},
          {kSin, approximate<sine>},
          {kCos, approximate<cosine>},
          {kLg2, approximate<logarithm>},
          {kEx2, approximate<power_of_two>},
          {kTanh, approximate<hyperbolic_tangent>},
          {kMinFloat, extreme<false, false>},
          {kMaxFloat, extreme<true, false>},
          {kMinNan, extreme<false, true>},
          {kMaxNan, extreme<true, true>},
          {kNegFloat, with_sign<true>},
          {kAbsFloat, with_sign<false>},
          {kCopysign, copy_sign}};
}

}  // namespace warpschool::sim
