// Makes an instruction's semantics from one plain function, such as `float f(float, float)`.
//
// lift<f> gives both a LaneFunction and a handler that applies f to all 32 lanes in a loop that the
// compiler vectorises, so the two cannot disagree. The loop runs f on inactive lanes too, and drops
// their results: f must be safe for any inputs. A `bool` parameter is a predicate.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "gpu/vm/bad_arithmetic.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {

// The type of a parameter that is a constant. It is read once, which makes for a shorter loop.
enum class Uniform : U32 {};

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, U64, U32>;

// Whether a handler may take the operand's register for a row of T.
template <class T>
bool is_row_of(const Operand& operand) {
  if (std::is_same_v<T, bool>) return operand.width == Operand::kMask;
  return operand.width == sizeof(T) && operand.type.bytes() == sizeof(T);
}

#ifdef __x86_64__
template <Handler kHandler>
[[gnu::target("avx2,fma")]] void run_with_avx2(Step& step, I instruction) {
  kHandler(step, instruction);
}
#endif

// `kHandler`, which must be always_inline, compiled for the widest vectors that this host has.
template <Handler kHandler>
Handler vectorised() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return run_with_avx2<kHandler>;
#endif
  return kHandler;
}

template <class T>
[[gnu::always_inline]] inline bool are_all_finite(const Lanes<T>& values) {
  if constexpr (std::is_floating_point_v<T>) {
    // A number less itself is zero if it is finite, and otherwise NaN.
    using Some [[gnu::vector_size(sizeof(Chunk)), gnu::aligned(1), gnu::may_alias]] = T;
    Chunk bits{};
#pragma GCC unroll 8
    for (unsigned at = 0; at < sizeof values / sizeof(Some); ++at) {
      const Some some = reinterpret_cast<const Some*>(&values)[at];
      bits |= reinterpret_cast<Chunk>(some - some);  // NOLINT(misc-redundant-expression)
    }
    return is_zero(bits);
  }
  return true;
}

// Moves the active lanes of the machine's spare rows to the instruction's result. One that is not
// finite is rare, and is left to run_by_lane, which knows what to do then.
template <class T>
void keep_results(Step& step, I instruction);

template <auto kFunction>
class Lifted;

template <class Result, class... Inputs, Result (*kFunction)(Inputs...)>
class Lifted<kFunction> {
 public:
  static U64 evaluate(I /*instruction*/, In in) { return for_lane(in, kPositions); }

  [[gnu::always_inline]] static void run(Step& step, I instruction) {
    for_warp(step, instruction, kPositions);
  }

  static bool fits(I instruction) {
    return instruction.inputs() == sizeof...(Inputs) &&
           is_row_of<Result>(instruction.operands[0]) && inputs_fit(instruction, kPositions);
  }

 private:
  static constexpr std::index_sequence_for<Inputs...> kPositions{};
  static_assert(sizeof...(Inputs) < std::tuple_size_v<decltype(Instruction::rows)>);

  template <std::size_t... kPosition>
  static bool inputs_fit(I instruction, std::index_sequence<kPosition...> /*positions*/) {
    return (is_row_of<Inputs>(instruction.input(kPosition)) && ...);
  }

  // In single precision a GPU has one NaN.
  [[gnu::always_inline]] static Result apply(Inputs... inputs) {
    const Result result = kFunction(inputs...);
    if constexpr (std::is_same_v<Result, float>) {
      return std::isnan(result) ? std::bit_cast<float>(0x7fffffffU) : result;
    }
    return result;
  }

  template <class T>
  static T from_bits(U64 bits) {
    if constexpr (std::is_floating_point_v<T>)
      return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
    return static_cast<T>(bits);
  }

  template <std::size_t... kPosition>
  static U64 for_lane(In in, std::index_sequence<kPosition...> /*positions*/) {
    return std::bit_cast<BitsOf<Result>>(apply(from_bits<Inputs>(in[kPosition])...));
  }

  template <class T>
  [[gnu::always_inline]] static T read(const Step& step, I instruction, unsigned k, unsigned lane) {
    if constexpr (std::is_same_v<T, bool>)
      return (step.frame.mask(instruction.operands[k]) & kLaneBits[lane]) != 0;
    return step.row<T>(instruction, k).at[std::is_same_v<T, Uniform> ? 0 : lane];
  }

  template <std::size_t... kPosition>
  [[gnu::always_inline]] static void for_warp(Step& step, I instruction,
                                              std::index_sequence<kPosition...> /*positions*/) {
    using Bits = BitsOf<Result>;
    Lanes<Result> results;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      results.at[lane] = kFunction(read<Inputs>(step, instruction, 1 + kPosition, lane)...);
    if (step.lanes == kAllLanes && are_all_finite(results)) [[likely]]
      return blend(step.row<Bits>(instruction, 0), results, kAllLanes);
    blend(reinterpret_cast<Lanes<Bits>&>(step.machine().spare_rows), results, kAllLanes);
    keep_results<std::conditional_t<std::is_floating_point_v<Result>, Result, Bits>>(step,
                                                                                     instruction);
  }
};

template <auto kFunction>
Semantics lift(I instruction) {
  using Function = Lifted<kFunction>;
  return {Function::fits(instruction) ? vectorised<Function::run>() : run_by_lane,
          Function::evaluate};
}

// Narrower types use the 64-bit function, as their inputs arrive extended and their result is cut.
template <auto k32, auto k64>
Semantics by_width(I instruction) {
  return instruction.type.bits == 32 ? lift<k32>(instruction) : lift<k64>(instruction);
}

template <auto kSigned32, auto kSigned64, auto kUnsigned32, auto kUnsigned64>
Semantics by_sign_and_width(I instruction) {
  return instruction.type.is_signed() ? by_width<kSigned32, kSigned64>(instruction)
                                      : by_width<kUnsigned32, kUnsigned64>(instruction);
}

// For a function that treats each bit alone. A predicate's 32 lanes are the bits of one word, so
// one call covers the warp.
template <auto kFunction>
Semantics on_predicates() {
  const Handler run = [](Step& step, I instruction) {
    const auto input = [&](unsigned k) -> U64 {
      return step.row<Mask>(instruction, k).at[0] ^
             (instruction.operands[k].negated ? kAllLanes : 0);
    };
    const std::array<U64, 2> in = {input(1), input(instruction.operands.size() - 1)};
    Mask& result = step.row<Mask>(instruction, 0).at[0];
    result =
        (result & ~step.lanes) | (Lifted<kFunction>::evaluate(instruction, in.data()) & step.lanes);
  };
  return {run, Lifted<kFunction>::evaluate};
}

// The functions that more than one family lifts.
template <class T>
T sum_of(T a, T b) {
  return a + b;
}
template <class T>
T difference_of(T a, T b) {
  return a - b;
}
template <class T>
T product_of(T a, T b) {
  return a * b;
}
template <class To, class From>
To converted(From value) {
  return static_cast<To>(value);
}

}  // namespace warpschool::sim
