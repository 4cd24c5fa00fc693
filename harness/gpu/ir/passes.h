// The passes over decoded code, in the order in which they run. Each file explains its own.
#pragma once

#include <vector>

#include "gpu/ir/control_flow_graph.h"
#include "gpu/ir/instruction.h"
#include "gpu/ir/linkage.h"

namespace warpschool::sim {

struct RegisterUse {
  Operand reg;
  Indices writers;       // blocks, once for each write
  Indices exposed;       // blocks that read it before they write it
  bool unset = false;    // some path reads it before any write
  bool guarded = false;  // some write to it has a guard
};

std::vector<RegisterUse> find_register_uses(const Code& code);  // by row
void fold_copies(Code& code, const std::vector<RegisterUse>& uses);
void fuse_indexing(Code& code);
void simplify_branches(Code& code);
void mark_flag_tests(Code& code);
void mark_read_results(Code& code);
void trace_arguments(Code& code);
void hoist_launch_invariants(Code& code, Linkage& linkage, std::uint64_t argument_bytes);
void assign_priorities(Code& code);

// Visits each register that an instruction reads, its guard included.
template <class AnyInstruction, class Visit>
void for_each_read(AnyInstruction& instruction, Visit visit) {
  if (instruction.guarded && instruction.guard.bank == Operand::kRegisters)
    visit(instruction.guard);
  for (std::size_t i = instruction.results; i < instruction.operands.size(); ++i) {
    if (instruction.operands[i].bank == Operand::kRegisters) visit(instruction.operands[i]);
  }
}

}  // namespace warpschool::sim
