// Finds where each register is written and read, and which ones may be read before any write.
//
// Those are the registers that are live at the function's entry. Each gets one backward search,
// from the blocks that read it, which stops at the blocks that write it.
#include <utility>

#include "gpu/ir/passes.h"

namespace warpschool::sim {
namespace {

bool reaches_entry(const ControlFlowGraph& graph, const RegisterUse& use, Indices& marks,
                   std::uint32_t mark) {
  for (const std::uint32_t writer : use.writers) marks[writer] = mark;
  for (Indices open = use.exposed; !open.empty();) {
    const std::uint32_t block = open.back();
    open.pop_back();
    if (block == 0) return true;
    for (const std::uint32_t before : graph[block].predecessors) {
      if (std::exchange(marks[before], mark) != mark) open.push_back(before);
    }
  }
  return false;
}

}  // namespace

std::vector<RegisterUse> find_register_uses(const Code& code) {
  const ControlFlowGraph graph = build_graph(code);
  std::vector<RegisterUse> uses(code.register_rows);
  for (const Slot& parameter : code.parameters) {
    if (parameter.in_register) uses[parameter.reg.row].writers.push_back(0);
  }
  for (std::uint32_t b = 0; b < graph.size(); ++b) {
    for (std::uint32_t pc = graph[b].begin; pc < graph[b].end; ++pc) {
      const Instruction& instruction = code.instructions[pc];
      for_each_read(instruction, [&](const Operand& reg) {
        RegisterUse& use = uses[reg.row];
        use.reg = reg;
        if (use.writers.empty() || use.writers.back() != b) use.exposed.push_back(b);
      });
      for (std::size_t i = 0; i < instruction.results; ++i) {
        uses[instruction.operands[i].row].writers.push_back(b);
        uses[instruction.operands[i].row].guarded |= instruction.guarded;
      }
    }
  }
  Indices marks(graph.size());
  for (std::uint32_t row = 0; row < uses.size(); ++row) {
    uses[row].unset = reaches_entry(graph, uses[row], marks, row + 1);
  }
  return uses;
}

}  // namespace warpschool::sim
