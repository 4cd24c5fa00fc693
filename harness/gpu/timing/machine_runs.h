// How often each instruction of machine code runs, given how often each line of PTX did.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "gpu/ir/instruction.h"
#include "schema/resources.h"

namespace warpschool::sim {

// What the simulator did with one line of PTX.
struct PtxLineRuns {
  const Instruction* instruction = nullptr;
  double runs = 0;       // by a warp
  bool is_long = false;  // it takes a sequence of machine instructions, as a division does
};
using RunsByLine = std::map<std::uint32_t, PtxLineRuns>;

// One machine instruction, where it is run from.
struct MachineRuns {
  const MachineInstruction* instruction = nullptr;
  std::uint32_t line = 0;  // that it works for
  double runs = 0;
};

// `warps` is how often the kernel's first instruction runs.
std::vector<MachineRuns> count_machine_runs(std::span<const MachineInstruction> code,
                                            const RunsByLine& lines, double warps);

}  // namespace warpschool::sim
