// A block starts at the entry, at each branch's target, and after each instruction that ends a
// path.
#include "gpu/ir/control_flow_graph.h"

#include <algorithm>

namespace warpschool::sim {

ControlFlowGraph build_graph(const Code& code) {
  const auto size = static_cast<std::uint32_t>(code.instructions.size());
  std::vector<bool> leads(size + 1);
  leads[0] = true;
  for (std::uint32_t pc = 0; pc < size; ++pc) {
    for (const std::uint32_t target : code.instructions[pc].targets) leads[target] = true;
    if (code.instructions[pc].has(kEndsPath)) leads[pc + 1] = true;
  }
  ControlFlowGraph graph;
  Indices block_of(size);
  for (std::uint32_t pc = 0; pc < size; ++pc) {
    if (leads[pc]) graph.push_back({pc});
    graph.back().end = pc + 1;
    block_of[pc] = graph.size() - 1;
  }
  for (std::uint32_t b = 0; b < graph.size(); ++b) {
    const Instruction& last = code.instructions[graph[b].end - 1];
    for (const std::uint32_t target : last.targets) graph[b].successors.push_back(block_of[target]);
    if (last.falls_through() && b + 1 < graph.size()) graph[b].successors.push_back(b + 1);
    // A depth-first search then visits later blocks first, which leaves ties in source order.
    std::ranges::sort(graph[b].successors, std::greater());
    for (const std::uint32_t next : graph[b].successors) graph[next].predecessors.push_back(b);
  }
  return graph;
}

void remove_instructions(Code& code, const std::vector<bool>& removed) {
  std::vector<Instruction>& all = code.instructions;
  Indices moved_to(all.size());
  std::uint32_t kept = 0;
  for (std::uint32_t pc = 0; pc < all.size(); ++pc) {
    moved_to[pc] = kept;
    if (removed[pc]) continue;
    if (kept != pc) all[kept] = std::move(all[pc]);
    ++kept;
  }
  all.resize(kept);
  for (Instruction& instruction : all) {
    for (std::uint32_t& target : instruction.targets) target = moved_to[target];
  }
}

}  // namespace warpschool::sim
