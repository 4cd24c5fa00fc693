// What ptxas is likely to make of each instruction of optimised PTX: how many machine instructions,
// for which pipes, and how soon their result is ready.
//
// It is worked out from the PTX alone, and is what a warp's waits are reckoned by. A launch's
// totals are then counted again from the real machine code, if there is any: see instruction_mix.h.
#pragma once

#include <vector>

#include "gpu/ir/instruction.h"
#include "schema/prediction.h"

namespace warpschool::sim {

inline constexpr double kArithmeticCycles = 4;

struct MachineCost {
  Demand demand;  // of one run by a warp, its accesses aside. Its flops are those of one lane.
  double latency = kArithmeticCycles;
  // A short branch becomes predicates, so what it skips is issued all the same.
  bool is_predicated = false;
  double skipped_instructions = 0;
  double skipped_accesses = 0;
  // It branches to a routine for unusual inputs, so nothing after it can be moved before it.
  bool has_slow_path = false;
  unsigned unrolling = 1;  // of the loop that this branch closes
};

// One for each of the code's instructions.
std::vector<MachineCost> machine_costs(const Code& code, const Speeds& speeds);

// The machine instructions with which each warp of this kernel starts.
double starting_instructions(const Code& kernel);

}  // namespace warpschool::sim
