// What other commands need to know of the program's allocations.
#pragma once

#include "gpu/device/state.h"

namespace warpschool::sim {

// All zeros for null.
answer::Memory description_of(const Allocation* allocation);

// The memory of a graph's node is taken at each launch, and given back when a free of it is issued.
bool is_taken(const Allocation& allocation);
void take_for_graph(DeviceState& device, Allocation& allocation);
void give_back(Allocation& allocation);

// Reports the host's allocations that are still live, each once.
void report_leaks(DeviceState& device, Severity severity);

}  // namespace warpschool::sim
