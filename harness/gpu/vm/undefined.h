// Follows undefined values through a warp's registers, and tells the observers of each real use.
#pragma once

#include "gpu/vm/step.h"

namespace warpschool::sim {

// Before a computing instruction runs: gives its result the taint that its inputs imply.
void propagate_taint(Step& step, const Instruction& instruction);

// Reports the lanes in which `operand` is undefined, and returns them.
Mask report_undefined(Step& step, const Instruction& instruction, const Operand& operand, Use use);

// Makes `bytes` of a lane's value undefined for a reason that starts here.
Taint new_taint(const Place& place, Origin origin, unsigned bytes);

// Marks the registers that a function may read before it writes them.
void taint_unset_registers(Machine& machine, Frame& frame, Mask lanes);

}  // namespace warpschool::sim
