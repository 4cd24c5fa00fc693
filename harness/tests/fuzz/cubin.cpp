// Any cubin gives machine code whose runs can be counted, and none of those is negative.
#include "toolchain/cubin.h"

#include "gpu/timing/machine_runs.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {

void try_input(std::string_view bytes) {
  const sim::Instruction load{.opcode = sim::Opcode::kLd};
  const sim::Instruction call{.opcode = sim::Opcode::kCall};
  for (const unsigned architecture : {80, 90}) {
    Resources resources;
    read_machine_code(bytes, architecture, resources);
    for (const auto& [name, function] : resources) {
      sim::RunsByLine lines;
      for (const MachineInstruction& each : function.machine_code)
        lines[each.line] = {each.line % 2 == 0 ? &load : &call, each.line % 7 * 10.0};
      for (const sim::MachineRuns& each : sim::count_machine_runs(function.machine_code, lines, 3))
        require(each.runs >= 0, "runs are a count");
    }
  }
}

}  // namespace warpschool::fuzz
