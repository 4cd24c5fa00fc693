// Registers are allotted by ptxas, which a simulated program never goes through. So it is asked.
#pragma once

#include <vector>

#include "schema/counters.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// Fills in each kernel's registers, for sm_80, from the PTX in a program built for the simulator.
void add_registers(const Toolchain& toolchain, const fs::path& program, const Target& target,
                   const std::vector<KernelCounters*>& kernels);

}  // namespace warpschool
