// The types of the PTX ISA manual's "Fundamental Types", each as a kind and a width.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpschool::sim {

struct Type {
  enum Kind : std::uint8_t { kBits, kUnsigned, kSigned, kFloat, kBfloat, kTensorFloat, kPredicate };

  Kind kind = kBits;
  std::uint8_t bits = 32;  // of the whole value
  bool pair = false;       // two 16-bit floats side by side

  bool operator==(const Type&) const = default;
  [[nodiscard]] unsigned bytes() const { return (bits + 7U) / 8; }
  [[nodiscard]] bool is_signed() const { return kind == kSigned; }
  [[nodiscard]] bool is_integer() const { return kind <= kSigned; }
  [[nodiscard]] bool is_float() const { return !is_integer() && kind != kPredicate; }
  [[nodiscard]] Type element() const { return pair ? Type{kind, 16} : *this; }

  // Keeps this type's bits of `value`, and extends them to 64 by its sign.
  [[nodiscard]] std::uint64_t extend(std::uint64_t value) const {
    const unsigned spare = 64U - bits;
    value <<= spare;
    return is_signed() ? static_cast<std::int64_t>(value) >> spare : value >> spare;
  }
};

inline constexpr Type kPred{Type::kPredicate, 1};
inline constexpr Type kB32{Type::kBits, 32};
inline constexpr Type kB64{Type::kBits, 64};
inline constexpr Type kS32{Type::kSigned, 32};
inline constexpr Type kS64{Type::kSigned, 64};
inline constexpr Type kU32{Type::kUnsigned, 32};
inline constexpr Type kF16{Type::kFloat, 16};
inline constexpr Type kF32{Type::kFloat, 32};
inline constexpr Type kF64{Type::kFloat, 64};

// `name` has no leading dot: "u32", "f16x2".
std::optional<Type> parse_type(std::string_view name);

}  // namespace warpschool::sim
