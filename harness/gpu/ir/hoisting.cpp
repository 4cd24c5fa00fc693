// Loop-invariant code motion, where the loop is the launch: a kernel's arguments, its shape and
// what follows from those alone move to its prologue. They are a quarter of a short kernel.
#include <algorithm>

#include "gpu/ir/passes.h"

namespace warpschool::sim {

void hoist_launch_invariants(Code& code, Linkage& linkage, std::uint64_t argument_bytes) {
  using enum Opcode;
  const std::vector<RegisterUse> uses = find_register_uses(code);
  std::vector<bool> is_hoisted(code.register_rows);
  const auto is_known = [&](const Operand& operand) {
    return operand.bank == Operand::kConstants || is_hoisted[operand.row];
  };
  const auto is_invariant = [&](const Instruction& step) {
    if (step.opcode == kSharedAddress) return true;
    if (step.opcode == kReadSpecial)
      return linkage.is_same_for_launch(std::get<SpecialRegisterId>(step.form));
    if (step.opcode == kLdArgument) {
      const std::uint64_t at = code.constant(step.input(0)) + step.offset - kParameterBase;
      return at < argument_bytes && step.size <= argument_bytes - at;
    }
    // None of these can have a finding.
    constexpr std::array kHarmless = {kMov, kAdd, kSub, kMulLo, kMulWide, kShl, kShr, kIndex};
    return std::ranges::count(kHarmless, step.opcode) > 0 &&
           std::all_of(step.operands.begin() + 1, step.operands.end(), is_known);
  };
  std::vector<bool> removed(code.instructions.size());
  for (std::size_t pc = 0; pc < removed.size(); ++pc) {
    const Instruction& step = code.instructions[pc];
    if (step.guarded || step.results != 1) continue;
    const std::uint32_t row = step.operands[0].row;
    if (uses[row].writers.size() != 1 || uses[row].unset || !is_invariant(step)) continue;
    is_hoisted[row] = removed[pc] = true;
    code.prologue.push_back(step);
  }
  remove_instructions(code, removed);
}

}  // namespace warpschool::sim
