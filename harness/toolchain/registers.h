// Registers and machine code come from ptxas, which a simulated program never goes through. So it
// is asked.
#pragma once

#include "schema/counters.h"
#include "schema/resources.h"
#include "toolchain/toolchain.h"

namespace warpschool {

// From PTX that was built for the simulator, with these options of nvcc's.
Resources resources_of(const Toolchain& toolchain, const Strings& modules, const Target& target,
                       const Strings& options = {});

// Whether ptxas takes each of these as a whole program. It shares its run with resources_of().
bool ptxas_accepts(const Toolchain& toolchain, const Strings& modules, const Target& target);

void add_registers(const Resources& resources, KernelCounters& kernel);

}  // namespace warpschool
