// A taint analysis that ignores the order of instructions: a register is tainted if any instruction
// that writes it is a source, or reads a tainted one.
#include "gpu/timing/steering.h"

#include <algorithm>
#include <span>

#include "gpu/ir/passes.h"
#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

bool reads_the_clock(const Instruction& step) {
  return step.opcode == Opcode::kReadSpecial && gives_time(std::get<SpecialRegisterId>(step.form));
}

bool reads_memory(const Instruction& step) {
  return step.flow() == Flow::kEffect && step.results > 0 && step.space != ptx::Space::kParam &&
         step.opcode != Opcode::kReadSpecial && step.opcode != Opcode::kLdArgument &&
         step.opcode != Opcode::kLocalAddress && step.opcode != Opcode::kSharedAddress &&
         step.opcode != Opcode::kConvertShared && step.opcode != Opcode::kMapa &&
         !step.is_on_mbarrier();
}

std::vector<bool> tainted_rows(const Code& code, bool (*is_source)(const Instruction&)) {
  std::vector<std::vector<const Instruction*>> readers(code.register_rows);
  std::vector<const Instruction*> pending;
  for (const Instruction& step : code.instructions) {
    for_each_read(step, [&](const Operand& reg) { readers[reg.row].push_back(&step); });
    if (is_source(step)) pending.push_back(&step);
  }
  std::vector<bool> tainted(code.register_rows);
  while (!pending.empty()) {
    const Instruction& step = *pending.back();
    pending.pop_back();
    for (const Operand& result : std::span(step.operands).first(step.results)) {
      if (tainted[result.row]) continue;
      tainted[result.row] = true;
      pending.insert(pending.end(), readers[result.row].begin(), readers[result.row].end());
    }
  }
  return tainted;
}

bool steers(const Code& code, const std::vector<bool>& tainted) {
  const auto is_tainted = [&](const Operand& operand) {
    return operand.bank == Operand::kRegisters && tainted[operand.row];
  };
  return std::ranges::any_of(code.instructions, [&](const Instruction& step) {
    return (step.guarded && step.flow() != Flow::kCompute && is_tainted(step.guard)) ||
           (step.address() != nullptr && is_tainted(*step.address())) ||
           (step.opcode == Opcode::kBrxIdx && is_tainted(step.input(0)));
  });
}

}  // namespace

Steering find_steering(const Code& code) {
  Steering found{.reads_clock = std::ranges::any_of(code.instructions, reads_the_clock),
                 .holds_data = tainted_rows(code, reads_memory)};
  found.by_data = steers(code, found.holds_data);
  found.by_clock = found.reads_clock && steers(code, tainted_rows(code, reads_the_clock));
  return found;
}

}  // namespace warpschool::sim
