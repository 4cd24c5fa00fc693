// Reads ptxas's machine code with no disassembler, which not every toolkit has.
#pragma once

#include "schema/resources.h"

namespace warpschool {

// Fills in `machine_code` for each function of a cubin that was made with -lineinfo.
// `architecture` is 90 for Hopper, and 80 for Ampere and Ada.
void read_machine_code(std::string_view cubin, unsigned architecture, Resources& resources);

}  // namespace warpschool
