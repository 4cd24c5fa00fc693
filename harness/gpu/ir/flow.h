// What the machine needs to know about a function's control and data flow, worked out once.
#pragma once

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

// Ranks the instructions so that diverged lanes meet again as early as they can, finds the
// registers that may be read unset, and removes the copies that a debug build is full of.
void analyse_flow(Code& code);

}  // namespace warpschool::sim
