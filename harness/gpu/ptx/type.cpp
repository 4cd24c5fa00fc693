// The names of PTX's types.
#include "gpu/ptx/type.h"

#include <unordered_map>

namespace warpschool::sim {

std::optional<Type> parse_type(std::string_view name) {
  using enum Type::Kind;
  static const std::unordered_map<std::string_view, Type> types = {
      {"b1", {kBits, 1}},      {"b8", {kBits, 8}},
      {"b16", {kBits, 16}},    {"b32", kB32},
      {"b64", kB64},           {"u4", {kUnsigned, 4}},
      {"u8", {kUnsigned, 8}},  {"u16", {kUnsigned, 16}},
      {"u32", kU32},           {"u64", {kUnsigned, 64}},
      {"s4", {kSigned, 4}},    {"s8", {kSigned, 8}},
      {"s16", {kSigned, 16}},  {"s32", kS32},
      {"s64", kS64},           {"f16", kF16},
      {"f32", kF32},           {"f64", kF64},
      {"bf16", {kBfloat, 16}}, {"bf16x2", {kBfloat, 32, true}},
      {"pred", kPred},         {"f16x2", {kFloat, 32, true}},
      {"b128", {kBits, 128}},  {"tf32", {kTensorFloat, 32}}};
  const auto found = types.find(name);
  if (found == types.end()) return std::nullopt;
  return found->second;
}

}  // namespace warpschool::sim
