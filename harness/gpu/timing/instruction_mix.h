// A launch's instructions, pipe by pipe, as ptxas really made them.
#pragma once

#include "gpu/timing/meter.h"

namespace warpschool::sim {

// Replaces the counts of instructions that the Meter estimated from PTX, and adds the accesses that
// spill registers. What ptxas has given no machine code for keeps its estimate.
void count_machine_instructions(const Speeds& speeds, const Function& kernel, const Meter& meter,
                                std::vector<Reading::Entry>& entries);

}  // namespace warpschool::sim
