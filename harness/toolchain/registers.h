// Registers and machine code come from ptxas, which a simulated program never goes through. So it
// is asked.
#pragma once

#include "schema/counters.h"
#include "schema/resources.h"
#include "toolchain/toolchain.h"

namespace warpschool {

struct Assembled {
  bool is_accepted = false;  // each module, as a whole program
  Resources resources;
};

// From PTX that was built for the simulator, with these options of nvcc's.
Assembled assemble(const Toolchain& toolchain, const Strings& modules, const Target& target,
                   const Strings& options = {});

void add_registers(const Resources& resources, KernelCounters& kernel);

}  // namespace warpschool
