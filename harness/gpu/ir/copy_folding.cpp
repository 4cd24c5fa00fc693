// Copy propagation: removes the moves between registers that a debug build is full of.
//
// A register that is written once, on every path to its readers, never changes under them. If both
// sides of a move are such registers or constants, the readers of the copy can read the original.
#include <optional>

#include "gpu/ir/passes.h"

namespace warpschool::sim {

void fold_copies(Code& code, const std::vector<RegisterUse>& uses) {
  const auto is_fixed = [&](const Operand& operand) {
    if (operand.bank == Operand::kConstants) return true;
    const RegisterUse& use = uses[operand.row];
    return use.writers.size() == 1 && !use.unset && !use.guarded;
  };
  // Calls and returns find these by their slots, not through operands.
  std::vector<bool> pinned(code.register_rows);
  const auto pin = [&](const std::vector<Slot>& slots) {
    for (const Slot& slot : slots) {
      if (slot.in_register) pinned[slot.reg.row] = true;
    }
  };
  pin(code.results);
  for (const CallSite& call : code.calls) pin(call.arguments);

  std::vector<std::optional<Operand>> source(code.register_rows);
  std::vector<bool> removed(code.instructions.size());
  for (std::size_t pc = 0; pc < removed.size(); ++pc) {
    const Instruction& copy = code.instructions[pc];
    if (copy.opcode != Opcode::kMov) continue;
    const Operand& to = copy.operands[0];
    const Operand& from = copy.operands[1];
    const bool whole = to.width == from.width && to.type.bits == from.type.bits &&
                       (to.width == Operand::kMask || to.type.bytes() == to.width);
    if (!whole || from.negated || !is_fixed(to) || !is_fixed(from) || pinned[to.row]) continue;
    source[to.row] = from;
    removed[pc] = true;
  }
  for (Instruction& instruction : code.instructions) {
    for_each_read(instruction, [&](Operand& operand) {
      // Bounded, as copies in unreachable code may form a ring.
      for (std::size_t hops = 0; hops < source.size(); ++hops) {
        if (operand.bank != Operand::kRegisters || !source[operand.row]) break;
        const Operand from = *source[operand.row];
        operand.row = from.row;
        operand.bank = from.bank;
      }
    });
  }
  remove_instructions(code, removed);
}

}  // namespace warpschool::sim
