// A function's basic blocks and the edges between them. Block 0 is the entry.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

using Indices = std::vector<std::uint32_t>;

struct BasicBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Indices successors;
  Indices predecessors;
};
using ControlFlowGraph = std::vector<BasicBlock>;

ControlFlowGraph build_graph(const Code& code);

// A branch to a removed instruction goes to the next one that is kept.
void remove_instructions(Code& code, const std::vector<bool>& removed);

}  // namespace warpschool::sim
