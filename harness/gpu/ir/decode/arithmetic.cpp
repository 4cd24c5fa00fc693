// Decodes integer, floating-point, logic, shift and video instructions.
#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

// The usual shape: a result and `count` inputs, all of one type.
Instruction& emit_alike(Decoder& d, std::size_t count) {
  if (d.count() != count + 1) d.refuse();
  const Type type = d.need_type();
  std::vector<Operand> inputs;
  for (std::size_t i = 1; i <= count; ++i) inputs.push_back(d.in(i, type));
  Instruction& instruction = d.compute(d.opcode(), type, d.out(0, type), inputs);
  if (!instruction.has(kFloats)) return instruction;
  instruction.rounding = take_rounding(d).value_or(Rounding::kNearestEven);
  if (type.element().bits == 16 && instruction.rounding != Rounding::kNearestEven) d.refuse();
  instruction.is_approximate = d.take_one_of({"approx", "full"}).has_value();
  instruction.flush_subnormals = d.take("ftz");
  instruction.saturate = d.take("sat");
  instruction.relu = d.take("relu");
  return instruction;
}

// The first input has the instruction's type, as has bfi's second. The rest are 32-bit amounts.
Instruction& emit_with_amounts(Decoder& d) {
  const Type type = d.need_type();
  const std::size_t alike = d.opcode() == Opcode::kBfi ? 2 : 1;
  std::vector<Operand> inputs;
  for (std::size_t i = 1; i < d.count(); ++i) inputs.push_back(d.in(i, i <= alike ? type : kB32));
  return d.compute(d.opcode(), type, d.out(0, type), inputs);
}

// A difference is a sum with the complement, so its carry is the opposite of a borrow; the compiler
// relies on that. The carry is worked out first, as the sum may overwrite one of its inputs.
void emit_with_carry(Decoder& d, Type type, const Operand& a, const Operand& b) {
  using enum Opcode;
  const bool subtracts = d.opcode() == kSub || d.opcode() == kSubc;
  const bool carries_in = d.opcode() == kAddc || d.opcode() == kSubc || d.opcode() == kMadc;
  const Operand carry_in = carries_in ? d.carry() : d.names().constant(subtracts ? 1 : 0, kB32);
  const bool carries_out = d.take("cc");
  const Operand carry_out = d.names().new_register(kB32);
  if (carries_out) d.compute(subtracts ? kSubCarry : kAddCarry, type, carry_out, {a, b, carry_in});
  d.compute(subtracts ? kSubc : kAddc, type, d.out(0, type), {a, b, carry_in});
  if (carries_out) d.copy(d.carry(), carry_out);
}

void emit_mad_with_carry(Decoder& d, bool high_half) {
  const Type type = d.need_type();
  const Operand product = d.names().new_register(type);
  d.compute(high_half ? Opcode::kMulHi : Opcode::kMulLo, type, product,
            {d.in(1, type), d.in(2, type)});
  emit_with_carry(d, type, product, d.in(3, type));
}

// In a debug build, `%SP + n` is the address of the local variable that starts n bytes in.
bool emit_variable_address(Decoder& d) {
  if (d.syntax(1).name != "%SP" || d.syntax(2).kind != ptx::Operand::kInteger) return false;
  const std::optional<Slot> depot = d.frame_variable("%SP");
  if (!depot || d.syntax(2).value >= depot->size) return false;
  const Operand address =
      d.local_address(depot->offset + d.syntax(2).value, depot->offset + depot->size);
  d.copy(d.out(0, kB64), address);
  return true;
}

// A word-wide video instruction may take one byte or half of an input: `%r1.b2`.
Operand video_input(Decoder& d, std::size_t i, Type type, const VideoForm& form) {
  const std::string_view name = d.syntax(i).name;
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return d.in(i, type);
  if (form.bits != 32 || name.size() != dot + 3) d.refuse();
  const unsigned length = name[dot + 1] == 'b' ? 8 : 16;
  const unsigned start = (name.back() - '0') * length % 32;
  const Operand part = d.names().new_register(type);
  d.compute(Opcode::kBfe, type, part,
            {d.in({.name = name.substr(0, dot)}, type), d.names().constant(start, kB32),
             d.names().constant(length, kB32)});
  return part;
}

}  // namespace

std::optional<Rounding> take_rounding(Decoder& d) {
  const auto taken = d.take_one_of({"rn", "rna", "rz", "rm", "rp"});
  if (!taken) return std::nullopt;
  return static_cast<Rounding>(*taken);
}

void decode_unary(Decoder& d) { emit_alike(d, 1); }
void decode_binary(Decoder& d) { emit_alike(d, 2); }
void decode_ternary(Decoder& d) { emit_alike(d, 3); }
void decode_with_amounts(Decoder& d) { emit_with_amounts(d); }

void decode_sum(Decoder& d) {
  if (d.opcode() == Opcode::kAddc || d.opcode() == Opcode::kSubc || d.has("cc")) {
    const Type type = d.need_type();
    emit_with_carry(d, type, d.in(1, type), d.in(2, type));
  } else if (d.opcode() == Opcode::kAdd && emit_variable_address(d)) {
    d.need_type();
  } else {
    emit_alike(d, 2).saturate = d.take("sat");
  }
}

void decode_mad(Decoder& d) {
  if (d.mnemonic() == "mad" && d.has("cc"))
    return emit_mad_with_carry(d, d.opcode() == Opcode::kMadHi);
  emit_alike(d, 3).saturate = d.take("sat");
}

void decode_madc(Decoder& d) { emit_mad_with_carry(d, d.need_one_of({"lo", "hi"}) == 1); }

void decode_wide_product(Decoder& d) {
  const Type type = d.need_type();
  if (type.bits > 32) d.refuse();
  const Type wide{type.kind, static_cast<std::uint8_t>(type.bits * 2)};
  std::vector<Operand> inputs = {d.in(1, type), d.in(2, type)};
  if (d.opcode() == Opcode::kMadWide) inputs.push_back(d.in(3, wide));
  d.compute(d.opcode(), type, d.out(0, wide), inputs);
}

void decode_dot_product(Decoder& d) {
  const Type a = d.need_type();
  const Type b = d.need_type();
  d.compute(d.opcode(), kB32, d.out(0, kB32), {d.in(1, a), d.in(2, b), d.in(3, kB32)});
}

void decode_bit_count(Decoder& d) {
  const Type type = d.need_type();
  d.compute(d.opcode(), type, d.out(0, kB32), {d.in(1, type)});
}

void decode_clamp_or_wrap(Decoder& d) {
  emit_with_amounts(d).saturate = d.need_one_of({"wrap", "clamp"}) == 1;
}

void decode_prmt(Decoder& d) {
  const auto mode = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  emit_with_amounts(d).form = mode ? static_cast<PermuteMode>(*mode) : PermuteMode::kGeneral;
}

void decode_video(Decoder& d) {
  VideoForm form;
  if (d.mnemonic().ends_with('2')) form.bits = 16;
  if (d.mnemonic().ends_with('4')) form.bits = 8;
  if (d.opcode() == Opcode::kVset) form.outcomes = take_outcomes(d);
  const Type result = d.opcode() == Opcode::kVset ? kU32 : d.need_type();
  const Type a = d.need_type();
  const Type b = d.need_type();
  form.merge = static_cast<VideoForm::Merge>(
      d.take_one_of({"add", "min", "max"}).value_or(VideoForm::kSideBySide));
  form.wraps = d.take_one_of({"clamp", "wrap"}) == 1;
  std::vector<Operand> inputs = {video_input(d, 1, a, form), video_input(d, 2, b, form)};
  if (form.merge != VideoForm::kSideBySide) inputs.push_back(d.in(3, result));
  Instruction& instruction = d.compute(d.opcode(), result, d.out(0, result), inputs);
  instruction.form = form;
  instruction.saturate = d.take("sat");
}

}  // namespace warpschool::sim
