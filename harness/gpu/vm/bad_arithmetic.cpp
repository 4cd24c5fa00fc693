// An infinity from a division or from the maths library is often meant, and is forgotten once it
// has become finite again. A sum or a product that overflowed is wrong even then: a length that is
// infinite turns every normalised value into zero.
#include "gpu/vm/bad_arithmetic.h"

#include <cmath>

#include "gpu/vm/ops/floats.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

bool is_sum_or_product(Opcode opcode) {
  return opcode >= Opcode::kAddFloat && opcode <= Opcode::kFma;
}

bool has_finite_inputs(const Step& step, const Instruction& instruction, unsigned lane) {
  for (std::size_t i = 0; i < instruction.inputs(); ++i) {
    const Operand& input = instruction.input(i);
    const bool is_librarys_constant =
        input.bank == Operand::kConstants && instruction.source != SourceKind::kUser;
    if (input.type.is_float() && !is_librarys_constant &&
        !is_finite(step.frame.get(input, lane), input.type))
      return false;
  }
  return true;
}

}  // namespace

bool is_finite(std::uint64_t bits, Type type) {
  std::uint64_t exponent = type.kind == Type::kBfloat ? 0x7f80 : 0x7c00;
  if (type.element().bits > 16) exponent = type.bits == 64 ? 0x7ffULL << 52U : 0x7f80'0000;
  return (bits & exponent) != exponent && (!type.pair || (bits >> 16U & exponent) != exponent);
}

bool can_make_not_finite(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return instruction.type.is_float() &&
         ((opcode >= Opcode::kAddFloat && opcode <= Opcode::kTanh) || opcode == Opcode::kCvt ||
          (opcode == Opcode::kSelp && instruction.source == SourceKind::kSystem));
}

bool selects_not_finite(const Code& code, const Instruction& instruction) {
  if (instruction.opcode != Opcode::kSelp || !can_make_not_finite(instruction)) return false;
  const auto is_not_finite = [&](const Operand& input) {
    return input.bank == Operand::kConstants && !is_finite(code.constant(input), instruction.type);
  };
  return is_not_finite(instruction.input(0)) || is_not_finite(instruction.input(1));
}

void taint_not_finite(Step& step, const Instruction& instruction, unsigned lane,
                      std::uint64_t result) {
  // A tainted warp is slow, so a line that keeps making these is left alone after a while.
  constexpr unsigned kMostAtOneLine = 1U << 14U;
  Machine& machine = step.machine();
  const Place place = step.place(instruction);
  const Operand& reg = instruction.operands[0];
  if (!machine.config.checks || place.site() == 0 || place.trusted() ||
      has(step.frame.undefined_lanes(reg), lane) || !has_finite_inputs(step, instruction, lane))
    return;
  unsigned& made = machine.not_finite_made[place.site()];
  if (made == kMostAtOneLine) return;
  ++made;
  const Type type = instruction.type.element();
  const bool is_half = type.bits == 16;
  const bool overflowed =
      is_half ? is_sum_or_product(instruction.opcode) || instruction.opcode == Opcode::kCvt
              : is_sum_or_product(instruction.opcode) && instruction.source == SourceKind::kUser;
  Origin origin{.kind = overflowed ? Origin::kOverflow : Origin::kInfinity,
                .computed_at = place.site(),
                .is_half = type == kF16};
  if (std::isnan(to_real(type.extend(result), type))) origin.kind = Origin::kNan;
  step.frame.set_taint(reg, lane, new_taint(place, origin, low_bits(instruction.type.bytes())));
}

void taint_quotients(Step& step, const Instruction& instruction, Mask lanes) {
  const Place place = step.place(instruction);
  const Operand& reg = instruction.operands[0];
  const Origin origin{.kind = Origin::kDivisionByZero, .computed_at = place.site()};
  const Taint taint = new_taint(place, origin, low_bits(reg.type.bytes()));
  for (const unsigned lane : each(lanes & ~step.frame.undefined_lanes(reg)))
    step.frame.set_taint(reg, lane, taint);
}

bool absorbs(const Instruction& instruction, const Origin& origin, const std::uint64_t* inputs) {
  const Opcode opcode = instruction.opcode;
  if (!origin.is_not_finite()) return false;
  if (instruction.has(kCompares) || opcode == Opcode::kTestp) return true;
  const bool clamps = opcode >= Opcode::kMinFloat && opcode <= Opcode::kMaxNan;
  return instruction.type.is_float() && !instruction.has(kMovesBits) &&
         (clamps || origin.kind != Origin::kOverflow) &&
         is_finite(instruction.evaluate(instruction, inputs), instruction.type);
}

}  // namespace warpschool::sim
