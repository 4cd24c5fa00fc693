// Finds each instruction's semantics in the families' tables.
#include "gpu/vm/ops/ops.h"

#include "gpu/vm/step.h"

namespace warpschool::sim {

void run_by_lane(Step& step, I instruction) {
  std::array<std::uint64_t, 4> in{};
  const Operand& result = instruction.operands[0];
  for (const unsigned lane : each(step.lanes)) {
    for (std::size_t i = 0; i < instruction.inputs(); ++i) {
      in[i] = step.frame.get(instruction.input(i), lane);
    }
    step.frame.set(result, lane, instruction.evaluate(instruction, in.data()));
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
  for (Instruction& instruction : code.instructions) {
    const Definition& definition = by_opcode[static_cast<std::size_t>(instruction.opcode)];
    const Semantics semantics =
        definition.choose != nullptr ? definition.choose(instruction) : definition.fixed;
    instruction.run = semantics.run;
    instruction.evaluate = semantics.evaluate;
  }
}

}  // namespace warpschool::sim
