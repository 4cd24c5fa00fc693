// Finds each instruction's semantics in the families' tables.
#include "gpu/vm/ops/ops.h"

#include "gpu/vm/bad_arithmetic.h"

namespace warpschool::sim {

void run_by_lane(Step& step, I instruction) {
  std::array<std::uint64_t, 4> in{};
  const Operand& result = instruction.operands[0];
  const bool is_watched = step.machine().config.checks && can_make_not_finite(instruction);
  for (const unsigned lane : each(step.lanes)) {
    for (std::size_t i = 0; i < instruction.inputs(); ++i) {
      in[i] = step.frame.get(instruction.input(i), lane);
    }
    const U64 value = instruction.evaluate(instruction, in.data());
    if (is_watched && !is_finite(value, instruction.type))
      taint_not_finite(step, instruction, lane, value);
    step.frame.set(result, lane, value);
  }
}

void bind_semantics(Code& code) {
  static const auto by_opcode = [] {
    std::array<Definition, kOpcodes.size()> all;
    for (const auto family : kFamilies) {
      for (const Definition& definition : family())
        all[static_cast<std::size_t>(definition.opcode)] = definition;
    }
    return all;
  }();
  const auto bind = [&code](Instruction& instruction) {
    const Definition& definition = by_opcode[static_cast<std::size_t>(instruction.opcode)];
    const Semantics semantics =
        definition.choose != nullptr ? definition.choose(instruction) : definition.fixed;
    instruction.run = selects_not_finite(code, instruction) ? run_by_lane : semantics.run;
    instruction.evaluate = semantics.evaluate;
    instruction.is_plain = instruction.flow() == Flow::kCompute && !instruction.guarded;
  };
  for (Instruction& instruction : code.prologue) bind(instruction);
  for (Instruction& instruction : code.instructions) bind(instruction);
}

}  // namespace warpschool::sim
