// PTX does not say which products are of signed values, and a hash overflows on purpose, so nothing
// is watched while a kernel runs. After a fault the registers still hold what led to the address,
// and the negative ones are followed back to where the sign first turned.
#include "gpu/checks/overflow.h"

namespace warpschool::sim {
namespace {

// Null unless exactly one instruction writes it.
const Instruction* writer_of(const Code& code, const Operand& reg) {
  const Instruction* writer = nullptr;
  for (const auto* part : {&code.prologue, &code.instructions}) {
    for (const Instruction& step : *part) {
      if (reg.bank != Operand::kRegisters || step.results == 0 || step.operands[0].row != reg.row)
        continue;
      if (writer != nullptr) return nullptr;
      writer = &step;
    }
  }
  return writer;
}

std::int64_t signed_value(const Place& place, Operand operand) {
  operand.type.kind = Type::kSigned;
  return static_cast<std::int64_t>(place.frame->get(operand, first_lane(place.lanes)));
}

std::optional<std::int64_t> exact_result(const Place& place, const Instruction& step) {
  if (step.type != kS32) return std::nullopt;
  const auto input = [&](std::size_t i) { return signed_value(place, step.input(i)); };
  if (step.opcode == Opcode::kAdd) return input(0) + input(1);
  if (step.opcode == Opcode::kMulLo) return input(0) * input(1);
  if (step.opcode == Opcode::kMadLo) return input(0) * input(1) + input(2);
  return std::nullopt;
}

}  // namespace

std::optional<evidence::Overflow> overflow_behind(FindingBuilder& builder, const Place& place) {
  constexpr std::size_t kMostSteps = 32;
  const Operand* address = place.instruction->address();
  if (address == nullptr) return std::nullopt;
  std::vector<Operand> open = {*address};
  for (std::size_t i = 0; i < std::min(open.size(), kMostSteps); ++i) {
    const Instruction* step = writer_of(*place.frame->code, open[i]);
    if (step == nullptr || step->flow() != Flow::kCompute || !step->type.is_integer()) continue;
    bool has_negative_input = false;
    for (std::size_t k = 0; k < step->inputs(); ++k) {
      const Operand& input = step->input(k);
      const bool is_negative = input.type.kind != Type::kUnsigned && signed_value(place, input) < 0;
      has_negative_input |= is_negative;
      if (is_negative || input.width == Operand::kWide) open.push_back(input);
    }
    const std::optional<std::int64_t> exact = exact_result(place, *step);
    if (!has_negative_input && exact > INT32_MAX)
      return evidence::Overflow{builder.at(step->site, "arithmetic"), exact.value_or(0)};
  }
  return std::nullopt;
}

}  // namespace warpschool::sim
