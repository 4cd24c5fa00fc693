// What other commands need to know of the program's allocations.
#pragma once

#include "gpu/device/state.h"

namespace warpschool::sim {

// All zeros for null.
answer::Memory description_of(const Allocation* allocation);

// Reports the host's allocations that are still live, each once.
void report_leaks(DeviceState& device, Severity severity);

}  // namespace warpschool::sim
